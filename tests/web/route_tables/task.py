SHEETS = ["/ui/task"]
TESTED_ELSEWHERE = ["POST /ui/remove-message"]
