(function_declaration name: (_) @name) @definition.function
(generator_function_declaration name: (_) @name) @definition.function
(method_definition name: [(property_identifier) (private_property_identifier)] @name)
  @definition.method
(class_declaration name: (_) @name) @definition.class
(class name: (_) @name) @definition.class

(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)])
  @definition.function
(assignment_expression
  left: [(identifier) @name (member_expression property: (_) @name)]
  right: [(arrow_function) (function_expression)]) @definition.function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)])
  @definition.function
(class_body (_ . (property_identifier) @name value: (arrow_function)) @definition.method)

(program (lexical_declaration "const"
  (variable_declarator name: (identifier) @name) @definition.constant))
(export_statement (lexical_declaration "const"
  (variable_declarator name: (identifier) @name) @definition.constant))
(program [
  (lexical_declaration (variable_declarator name: (identifier) @name) @definition.variable)
  (variable_declaration (variable_declarator name: (identifier) @name) @definition.variable)])
(export_statement (_ (variable_declarator name: (identifier) @name) @definition.variable))
