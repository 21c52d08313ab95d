(comment) @comment
(raw_string_literal) @string

(if_statement condition: (_) @condition consequence: (_) @body
  (#not-eq? @condition "err != nil")) @branch

(call_expression function: (_) @name arguments: (_) @arguments) @call

(if_statement condition: (_) @caught consequence: (_) @body
  (#match? @caught "^\\w*[eE]rr\\w* != nil$")) @handler
