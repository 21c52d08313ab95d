(comment) @comment
(expression_statement (string) @docstring)
(string) @string

(if_statement condition: (_) @condition consequence: (_) @body) @branch
(elif_clause condition: (_) @condition consequence: (_) @body) @branch

(call function: (_) @name arguments: (_) @arguments) @call
(assert_statement "assert" @name . (_) @asserted) @call

(except_clause value: (_)? @caught (block) @body) @handler
