(comment) @comment
(template_string) @string

(variable_declarator name: (identifier) @name value: (_) @value) @binding

(if_statement condition: (_ (_) @condition . ")") consequence: (_) @body) @branch

(call_expression function: (_) @name arguments: (_) @arguments) @call

(catch_clause body: (_) @body) @handler
(call_expression
  function: (member_expression property: (_) @_catch (#eq? @_catch "catch"))
  arguments: (arguments [
    (arrow_function body: (_) @body)
    (function_expression body: (_) @body)] @handler))
