(statement_list (_) @statement)
(if_statement initializer: (_) @statement)
[(const_spec) (var_spec) (expression_case) (type_case) (communication_case)] @statement
