; Extends JavaScript's query, and the tags.scm in the grammar's package.
(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name) @definition.type
(internal_module name: (identifier) @name) @definition.module
(ambient_declaration (_ (variable_declarator name: (identifier) @name) @definition.constant))
(property_signature name: (property_identifier) @name) @definition.variable
(public_field_definition name: (property_identifier) @name) @definition.variable
