(comment) @comment
(raw_string_literal) @string

(short_var_declaration left: (_) @name right: (_) @value) @binding
(keyed_element . (_) @name (_) @value .) @binding

(if_statement condition: (_) @condition consequence: (_) @body
  (#not-eq? @condition "err != nil")) @branch

(call_expression function: (_) @name arguments: (_) @arguments) @call

(if_statement condition: (_) @caught consequence: (_) @body
  (#match? @caught "^\\w*[eE]rr\\w* != nil$")) @handler
