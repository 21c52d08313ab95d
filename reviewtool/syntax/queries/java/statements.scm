(class_body (_) @statement)
(block (_) @statement)
(constructor_body (_) @statement)
(switch_block_statement_group (_) @statement)
(if_statement consequence: [(return_statement) (expression_statement)] @statement)
[(switch_rule) (enum_constant) (catch_clause)] @statement
