"""Everything that touches bpy. Scripts use `api`."""
