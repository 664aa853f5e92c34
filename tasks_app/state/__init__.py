"""The rules of rows: transitions, gates, permissions and events. Nothing here runs git or a process."""
