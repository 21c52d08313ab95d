[(line_comment) (block_comment)] @comment
(string_literal) @string

(_ (modifiers "static" "final") @constant
  declarator: (variable_declarator name: (_) @name value: (_) @value) @binding)
(variable_declarator name: (_) @name value: (_) @value) @binding
(assignment_expression left: (_) @name "=" right: (_) @value) @binding

(if_statement condition: (_ (_) @condition . ")") consequence: (_) @body) @branch
(while_statement condition: (_ (_) @condition . ")")) @branch
(return_statement (binary_expression) @condition
  (#match? @condition " (&&|[|][|]|[<>]=?|[!=]==?) ")) @branch

(method_invocation object: (_)? @receiver name: (_) @name arguments: (_) @arguments) @call

(catch_clause (catch_formal_parameter (catch_type) @caught) body: (_) @body) @handler
