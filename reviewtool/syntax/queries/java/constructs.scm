[(line_comment) (block_comment)] @comment
(string_literal) @string

(if_statement condition: (_ (_) @condition . ")") consequence: (_) @body) @branch

(method_invocation object: (_)? @receiver name: (_) @name arguments: (_) @arguments) @call

(catch_clause (catch_formal_parameter (catch_type) @caught) body: (_) @body) @handler
