(comment) @comment
(raw_string_literal) @string

(const_spec name: (_) @name @constant value: (_) @value) @binding
(source_file (var_declaration [
  (var_spec name: (_) @name @constant value: (_) @value) @binding
  (var_spec_list (var_spec name: (_) @name @constant value: (_) @value) @binding)]))
(short_var_declaration left: (_) @name right: (_) @value) @binding
(assignment_statement left: (_) @name "=" right: (_) @value) @binding
(keyed_element . (literal_element (interpreted_string_literal)) @name @key (_) @value .) @binding
(keyed_element . (_) @name (_) @value .) @binding

(if_statement condition: (_) @condition consequence: (_) @body
  (#not-match? @condition "^\\w*[eE]rr\\w* [!=]= nil$")) @branch
(return_statement (expression_list (binary_expression) @condition)
  (#match? @condition " (&&|[|][|]|[<>]=?|[!=]==?) ")) @branch

(call_expression function: (_) @name arguments: (_) @arguments) @call

(if_statement condition: (_) @caught consequence: (_) @body
  (#match? @caught "^\\w*[eE]rr\\w* != nil$")) @handler
