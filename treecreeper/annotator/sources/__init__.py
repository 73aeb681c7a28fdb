"""From files of any supported kind to posts. Nothing here touches the database."""
