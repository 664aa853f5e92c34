# The Korean for story.yaml. Each key is how one of its texts starts. The sample's own files stay in English.

"Let friends split a bill from the command line\n": |
  친구들이 명령줄에서 계산서를 나눌 수 있게 하기

  `python -m tally 100.00 Ada Bo Cy` 명령이 각자 낼 금액을 출력해야 합니다. 1센트도 사라지면 안 됩니다.
Let friends split: 친구들이 명령줄에서 계산서를 나눌 수 있게 하기
I am a script: |
  저는 스크립트라서 데모의 작업만 압니다. 실제 작업은 직접 쓰는 저장소로 팀을 만들어 맡기세요.

  TASK_BLOCKED: 이 멤버는 스크립트라서 이 일을 할 수 없습니다. 작업을 취소하거나 실제 직원에게 맡기세요.
Created **: "**#{id} {title}** 작업을 만들어 {agent}에게 맡겼습니다."
That is all handed out: 모두 나누어 맡겼습니다. 결과가 나오면 이어서 하겠습니다.
The command above failed: 위 명령이 실패했습니다.
"- Left": "- `{name}` 파일을 증거로 남김"
"- Wrote": "- `{name}` 작성"

I will look at what is here: 일을 나누기 전에 무엇이 있는지 살펴보겠습니다.
Amounts are already whole cents: 금액은 이미 센트 단위의 정수입니다. 계산과 표는 서로 독립적이므로 동시에 진행할 수 있습니다. 명령과 README는 둘이 끝나기를 기다립니다.

Divide an amount: 금액을 공평하게 나누기
Add `split(: "`tally/split.py`에 각자의 몫을 센트로 돌려주는 `split(cents, people)` 함수를 추가합니다."
The shares add up to the amount: 몫의 합이 금액과 같고, 몫끼리의 차이는 1센트 이하입니다. 테스트가 이를 확인합니다.
Amounts are integers: "`tally/money.py`에서 금액이 정수이므로 저도 센트 단위로 계산하겠습니다."
"TASK_DONE: Added `split()`": "TASK_DONE: `split()` 함수와 테스트를 추가했습니다."
The reviewer is right: 리뷰어의 말이 맞습니다. 제 테스트는 나누어떨어지는 금액만 썼습니다. 나머지를 나누어 주겠습니다.
"TASK_DONE: The shares now": "TASK_DONE: 이제 어떤 금액이든 몫의 합이 맞습니다. 남는 센트는 앞사람부터 냅니다."
The shares must add up: 몫의 합은 금액과 같아야 합니다. 나누어떨어지지 않는 금액으로 시험해 보겠습니다.
"**`tally/split.py`, line 7": >
  **`tally/split.py` 7번째 줄에서 돈이 사라집니다.** `//` 연산이 나머지를 버려서, $100.00를 셋이 나누면 합이
  $99.99입니다. 남는 센트를 나누어 주고, 나누어떨어지지 않는 금액도 테스트하세요.
The shares add up, and: 몫의 합이 맞고, 이제 테스트가 $10까지의 모든 금액을 확인합니다.

Show the shares: 몫을 표로 보여 주기
Add `table(: "`tally/table.py`에 사람마다 한 줄, 합계에 한 줄을 쓰는 `table(shares)` 함수를 추가합니다."
Amounts line up: 이름의 길이와 상관없이 금액이 오른쪽으로 정렬됩니다. 테스트가 이를 확인합니다.
I will size both columns: 두 열의 너비를 가장 긴 항목에 맞추고, `format_cents` 함수를 다시 쓰겠습니다.
Now a test with names: 이제 너비가 서로 다른 이름과 금액으로 테스트를 씁니다.
"TASK_DONE: Added `table()`": "TASK_DONE: 금액을 정렬하고 합계를 보여 주는 `table()` 함수를 추가했습니다."
The amounts line up: 금액이 정렬되어 있고 합계도 맞습니다.

Add the tally command: tally 명령 추가하기
Make `python -m tally: "`python -m tally AMOUNT NAME...` 명령이 몫의 표를 출력하게 합니다."
The command prints: 명령이 각자의 몫과 합계를 출력합니다. 같은 이름을 두 번 쓰면 거부합니다.
"`split` and `table`": "`split`과 `table`이 모두 제 워크트리에 있으니, 둘을 잇기만 하면 됩니다."
"TASK_DONE: `python -m tally` prints": "TASK_DONE: `python -m tally` 명령이 몫을 출력합니다."
It prints each share: 각자의 몫과 합계를 출력하고, 중복된 이름은 코드가 거부합니다.

Explain it in the README: README에 설명 쓰기
Show how to split: "`python -m tally AMOUNT NAME...` 명령으로 계산서를 나누는 방법과 남는 센트를 누가 내는지 보여 줍니다."
The README has an example: README에 예시와 그 출력이 있습니다.
An example with an odd cent: 긴 설명보다 센트가 남는 예시 하나가 규칙을 더 잘 보여 줍니다.
"TASK_DONE: The README": "TASK_DONE: README에 예시와 남는 센트의 규칙을 적었습니다."
The example and its output: 예시와 그 출력이 있습니다.

All four tasks: 네 작업이 모두 제 워크트리에 병합되었습니다. 함께 실행해 보겠습니다.
"TASK_DONE: `python -m tally` splits": "TASK_DONE: `python -m tally` 명령이 계산서를 센트 단위까지 나눕니다. 첫 시도에서 사라진 1센트를 리뷰가 찾아냈고, 고친 뒤 테스트했습니다."
The tests pass: 이 커밋에서 테스트가 통과합니다.

Accept an amount as it is printed: $42.50처럼 인쇄된 그대로의 금액 받기
Only the dollar sign: 걸리는 것은 달러 기호뿐이니 그것만 떼어 내겠습니다.
"TASK_DONE: `to_cents` now": "TASK_DONE: 이제 `to_cents` 함수가 앞의 달러 기호를 무시합니다."
A printed amount may have: 인쇄된 금액에는 달러 기호가 있을 수 있고, 큰 금액에는 쉼표도 있습니다.
"TASK_DONE: `to_cents` reads": "TASK_DONE: `to_cents` 함수가 달러 기호와 쉼표를 읽고, 테스트가 둘 다 확인합니다."
It reads $42.50: $42.50을 4250센트로 읽습니다.
"Attempt {} reads": "시도 {}: 큰 계산서에 인쇄되는 `$1,200.50` 형식을 읽습니다."
"Attempt {} crashes": "시도 {}: `$1,200.50`에서 오류가 납니다."
