; Extends the tags.scm in the grammar's package.
(constructor_declaration name: (_) @name) @definition.method
(record_declaration name: (_) @name) @definition.class
(enum_declaration name: (_) @name) @definition.type
(annotation_type_declaration name: (_) @name) @definition.type
(enum_constant name: (_) @name) @definition.constant
(constant_declaration declarator: (_ name: (_) @name)) @definition.constant
(field_declaration declarator: (_ name: (_) @name)) @definition.variable
