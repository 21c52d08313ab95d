(comment) @comment
(template_string) @string

(if_statement condition: (_ (_) @condition . ")") consequence: (_) @body) @branch

(call_expression function: (_) @name arguments: (_) @arguments) @call
; An assertion that is a property and not a call, as in `expect(a).to.exist`.
(expression_statement (member_expression) @name @call)

(catch_clause body: (_) @body) @handler
(call_expression
  function: (member_expression property: (_) @_catch (#eq? @_catch "catch"))
  arguments: (arguments [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)] @handler))
