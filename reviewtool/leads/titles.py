"""What a list of each rule's leads is headed, from the most likely to be objected to."""

RULE_TITLES: dict[str, str] = {
    "dependency": "Dependencies",
    "permissions": "Permissions",
    "migration": "Migrations",
    "test-deleted": "Deleted tests",
    "test-skipped": "Skipped tests",
    "assertion-removed": "Removed assertions",
    "error-swallowed": "Swallowed errors",
    "module-deleted": "Deleted modules",
    "default": "Changed defaults",
    "constant": "Changed constants",
    "signature": "Changed signatures",
    "untested": "Untested changes",
    "ci": "CI changes",
    "check-silenced": "Silenced checks",
}
