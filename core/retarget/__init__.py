"""From joint positions to a rig's bone rotations. No bpy."""
