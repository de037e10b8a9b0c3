"""The class-file format, in the order and with the names of JVMS chapter 4.

A table or blob includes the count that precedes it. Attributes stay raw until their name is known.
"""

from construct import Float32b, Float64b, Int8ub, Int16ub, Int32sb, Int32ub, Int64sb

from pyjava.vm.classfile import model
from pyjava.vm.classfile.field_types import Blob, Row, Table, TaggedTable

u1, u2, u4 = Int8ub, Int16ub, Int32ub

MAGIC = 0xCAFEBABE

# JVMS 4.4. Tags are tried in this order, so the most frequent come first.
member_ref = Row("class_index" / u2, "name_and_type_index" / u2)
dynamic_ref = Row("bootstrap_method_attr_index" / u2, "name_and_type_index" / u2)
constant_pool = TaggedTable(
    "constant_pool_count" / u2,
    {
        model.UTF8: Row("bytes" / Blob("length" / u2)),
        model.NAME_AND_TYPE: Row("name_index" / u2, "descriptor_index" / u2),
        model.METHODREF: member_ref,
        model.CLASS: Row("name_index" / u2),
        model.STRING: Row("string_index" / u2),
        model.FIELDREF: member_ref,
        model.INTERFACE_METHODREF: member_ref,
        model.INTEGER: Row("value" / Int32sb),
        model.METHOD_HANDLE: Row("reference_kind" / u1, "reference_index" / u2),
        model.LONG: Row("value" / Int64sb),
        model.INVOKE_DYNAMIC: dynamic_ref,
        model.METHOD_TYPE: Row("descriptor_index" / u2),
        model.DOUBLE: Row("value" / Float64b),
        model.FLOAT: Row("value" / Float32b),
        model.DYNAMIC: dynamic_ref,
        model.MODULE: Row("name_index" / u2),
        model.PACKAGE: Row("name_index" / u2),
    },
    two_slots=(model.LONG, model.DOUBLE),
)

# JVMS 4.7
attribute_info = Row("attribute_name_index" / u2, "info" / Blob("attribute_length" / u4))
attributes = Table("attributes_count" / u2, attribute_info)

# JVMS 4.5 and 4.6: field_info and method_info have one shape.
member_info = Row("access_flags" / u2, "name_index" / u2, "descriptor_index" / u2, "attributes" / attributes)

# JVMS 4.1: a ClassFile is these four parts in turn. Each is checked before the next is read.
header = Row("magic" / u4, "minor_version" / u2, "major_version" / u2)
declaration = Row(
    "access_flags" / u2,
    "this_class" / u2,
    "super_class" / u2,
    "interfaces" / Table("interfaces_count" / u2, u2),
)
body = Row(
    "fields" / Table("fields_count" / u2, member_info),
    "methods" / Table("methods_count" / u2, member_info),
    "attributes" / attributes,
)
class_file = Row("header" / header, "constant_pool" / constant_pool, "declaration" / declaration, "body" / body)

# What follows is the `info` of each attribute that the VM looks into.

# JVMS 4.7.2 ConstantValue, 4.7.9 Signature, 4.7.10 SourceFile, 4.7.28 NestHost
pool_index = u2

# JVMS 4.7.3
code = Row(
    "max_stack" / u2,
    "max_locals" / u2,
    "code" / Blob("code_length" / u4),
    "exception_table"
    / Table("exception_table_length" / u2, Row("start_pc" / u2, "end_pc" / u2, "handler_pc" / u2, "catch_type" / u2)),
    "attributes" / attributes,
)

# JVMS 4.7.5 Exceptions, 4.7.29 NestMembers, 4.7.31 PermittedSubclasses
class_indices = Table("number_of_classes" / u2, u2)

# JVMS 4.7.6
inner_classes = Table(
    "number_of_classes" / u2,
    Row(
        "inner_class_info_index" / u2,
        "outer_class_info_index" / u2,
        "inner_name_index" / u2,
        "inner_class_access_flags" / u2,
    ),
)

# JVMS 4.7.7
enclosing_method = Row("class_index" / u2, "method_index" / u2)

# JVMS 4.7.12
line_number_table = Table("line_number_table_length" / u2, Row("start_pc" / u2, "line_number" / u2))

# JVMS 4.7.13 LocalVariableTable, 4.7.14 LocalVariableTypeTable
local_variable_table = Table(
    "local_variable_table_length" / u2,
    Row("start_pc" / u2, "length" / u2, "name_index" / u2, "descriptor_index" / u2, "index" / u2),
)

# JVMS 4.7.23
bootstrap_methods = Table(
    "num_bootstrap_methods" / u2,
    Row("bootstrap_method_ref" / u2, "bootstrap_arguments" / Table("num_bootstrap_arguments" / u2, u2)),
)

# JVMS 4.7.24
method_parameters = Table("parameters_count" / u1, Row("name_index" / u2, "access_flags" / u2))

# JVMS 4.7.30
record = Table("components_count" / u2, Row("name_index" / u2, "descriptor_index" / u2, "attributes" / attributes))
