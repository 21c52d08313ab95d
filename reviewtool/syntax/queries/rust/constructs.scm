[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal)] @string

(if_expression condition: (_) @condition consequence: (_) @body
  (#not-match? @condition "^let Err\\(")) @branch

(call_expression function: (_) @name arguments: (_) @arguments) @call
(macro_invocation macro: (_) @name (token_tree) @arguments) @call

(match_arm pattern: (_) @caught value: (_) @body (#match? @caught "^Err\\(")) @handler
(if_expression condition: (let_condition pattern: (_) @caught) consequence: (_) @body
  (#match? @caught "^Err\\(")) @handler
(let_declaration pattern: (_) @_ok alternative: (_) @body (#match? @_ok "^Ok\\(")) @handler
