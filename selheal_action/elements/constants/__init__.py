"""What stays the same about a field from day to day, whatever its content and language.

Every measure is a share or a count of something amiss, so a fault shows as a rise. They read only the field's
elements and their neighbours, and a healthy check can afford them.
"""
