"""Every stated limit. Each lies well above real use, and is refused by name."""

KB = 1024
MB = 1024 * KB

PROMPT_BYTES = 2 * MB
MESSAGE_BYTES = 256 * KB
FILE_BYTES = 25 * MB  # of one attachment, or one file of evidence
REQUEST_BYTES = FILE_BYTES
REQUEST_TOO_LARGE = f"The request is over the limit of {REQUEST_BYTES // MB} MB. Send less at a time."
TEMPLATE_BYTES = 256 * KB
TEMPLATE_ALIASES = 100
LOG_BYTES = 1024 * MB
NEW_FILES = 10_000  # in one snapshot of a worktree, as are the next two
NEW_FILE_BYTES = 50 * MB
NEW_BYTES = 200 * MB
ATTACHMENTS = 20  # sent at once
TASK_ATTACHMENTS = 100
EVIDENCE_FILES = 50  # of one task, as is the next
EVIDENCE_BYTES = 100 * MB
IMPORT_TASKS = 50_000
SUBTASKS = 500
SUBTASK_DEPTH = 20
REMARKS = 200
SEARCH_CHARACTERS = 500
SEARCH_RESULTS = 500
MEMBERS = 200
SCHEDULES = 100  # of one team
CRON_CHARACTERS = 255
NAME_CHARACTERS = 64
TITLE_CHARACTERS = 500
WAKES_IN_A_ROW = 20
RETRIES = 5
