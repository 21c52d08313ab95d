(program (_) @statement)
(statement_block (_) @statement)
(class_body (_) @statement)
(switch_case body: (_) @statement)
(switch_default body: (_) @statement)
(if_statement consequence: [(return_statement) (expression_statement)] @statement)
(else_clause (if_statement) @statement)
(switch_case) @statement
