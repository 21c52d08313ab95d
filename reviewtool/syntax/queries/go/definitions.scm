(function_declaration name: (_) @name) @definition.function
(method_declaration
  receiver: (parameter_list (parameter_declaration type: [
    (type_identifier) @owner
    (generic_type type: (_) @owner)
    (pointer_type [(type_identifier) @owner (generic_type type: (_) @owner)])]))
  name: (_) @name) @definition.method
(method_elem name: (_) @name) @definition.method
(type_spec name: (_) @name) @definition.type
(type_alias name: (_) @name) @definition.type
(source_file (const_declaration (const_spec (identifier) @name) @definition.constant))
(source_file (var_declaration [
  (var_spec (identifier) @name) @definition.variable
  (var_spec_list (var_spec (identifier) @name) @definition.variable)]))
(type_spec type: (struct_type (field_declaration_list
  (field_declaration name: (_) @name) @definition.variable)))
