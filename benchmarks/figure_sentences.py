"""Sentence patterns for the figure benchmark. A model wrote them; a program fills in the figures.

A slot names a true value. The other digits are dates, labels and settings, which must not be flagged.
"""

ENGLISH = """\
Revenue came to {total} across {orders} orders.
{top} leads with {top_revenue}, or {top_share} of the total.
Between 1 January and 31 December 2025 the shops took {total}.
At {top_revenue}, {top} is well ahead of {bottom} ({bottom_revenue}).
The typical basket is small: median {median}, mean {mean}.
In Q4, December alone brought in {december}.
2. {middle} contributed {middle_revenue} in FY2025.
We left out {refunds} refunded orders ({refund_rate} of all rows).
Refunds ran at {refund_rate}; see chart 2 for the split.
Month on month, revenue moved by {change} from November to December.
Variant B converted at {rate_b} vs. {rate_a} for variant A.
The gap is {effect} points (95% CI {low} to {high}; n = {n}).
With {p}, treat the result as a lead rather than a verdict.
Of the {rows} rows read, {orders} were used.
Delivery took {days} days on average.
A single order reached {largest} on 14 March.
{customers} different customers bought something last year.
Bottom line: {total}.
The top 10 customers account for {top_ten} of revenue.
Sales in {bottom} were only {bottom_revenue} — {bottom_share} of the whole.
March 2025 closed at {march}, and December at {december}.
Price and quantity barely move together (r = {r}).
{top} sold {ratio} as much as {bottom}.
Average order value: {mean}
If {middle}'s {middle_share} share holds, H1 2026 will look much the same.
SKU-1042 and the other lines together made {total} before tax.
As of 2025-12-31, the file holds {rows} records.
Half-year reviews aside, the number to remember is {refund_rate}.
- {top}: {top_revenue} ({top_orders} orders)
Customers waited {days} days from click to doorstep, measured at 09:00 each morning.
Task 3 compared {n} orders and found a difference of {effect} percentage points.
Out of {orders} paid orders, {top_orders} came from {top}.
No order was larger than {largest}, and the middle one was {median}.
The 7-day moving average hides it, but December's total was {december}.
Our 2025 revenue, {total}, excludes refunds.
B's conversion rate ({rate_b}) should be read beside A's ({rate_a}).
You asked about orders over 50 units; overall the mean order is worth {mean}.
Roughly speaking, {middle} is a {middle_revenue} market for us.
The 1st-ranked region, {top}, holds a {top_share} share.
There were {refunds} refunds in the 12 months to December.
Since Jan 1st, {customers} customers have placed {orders} orders.
The plausible range runs from {low} to {high} points, so plan for either.
Revenue/order = {mean}; refunds/orders = {refund_rate}.
On 3/31 the month's books showed {march}.
Concentration is modest, with the ten biggest accounts at {top_ten}.
(1) {bottom} trails at {bottom_share}. (2) {top} leads at {top_share}.
The correlation coefficient is {r}, based on every order in orders_2025.csv.
A two-sided test at the 5% level gives {p}.
December revenue of {december} was a change of {change} on the month before.
Our B2B customers are counted among the {customers}.
"""

JAPANESE = """\
売上合計は{total}、注文数は{orders}件でした。
{top}が{top_revenue}で1位となり、全体の{top_share}を占めます。
2025年1月1日から12月31日までの売上は{total}です。
{top}（{top_revenue}）に対し、{bottom}は{bottom_revenue}にとどまりました。
客単価は平均{mean}、中央値は{median}です。
第4四半期のうち、12月だけで{december}を売り上げました。
2. {middle}の令和7年の売上は{middle_revenue}でした。
返品された{refunds}件（全体の{refund_rate}）は集計から除いています。
返品率は{refund_rate}です。内訳は図2をご覧ください。
11月から12月にかけての増減率は{change}でした。
B案の成約率は{rate_b}、A案は{rate_a}です。
差は{effect}ポイントです（95%信頼区間：{low}〜{high}、n={n}）。
{p}のため、参考値として扱ってください。
読み込んだ{rows}行のうち{orders}行を使用しました。
配送には平均で{days}日かかっています。
3月14日には1件で{largest}という注文がありました。
昨年購入したお客様は{customers}人です。
結論：{total}。
上位10名の顧客が売上の{top_ten}を占めています。
{bottom}の売上は{bottom_revenue}で、構成比は{bottom_share}にすぎません。
2025年3月は{march}、12月は{december}で着地しました。
単価と数量の相関は弱めです（r={r}）。
{top}の売上は{bottom}の{ratio}です。
1件あたりの平均金額：{mean}
{middle}のシェア{middle_share}が続けば、2026年度上期も同様の見込みです。
SKU-1042を含む全商品の合計は税抜で{total}になります。
2025/12/31時点でファイルには{rows}件のデータがあります。
十分に注意したいのは、{refund_rate}という返品率です。
・{top}：{top_revenue}（{top_orders}件）
毎朝9時の集計では、注文から到着まで{days}日でした。
タスク3では{n}件を比較し、{effect}ポイントの差を得ました。
有効な注文{orders}件のうち、{top}は{top_orders}件です。
最高額は{largest}、ちょうど真ん中の注文は{median}でした。
7日移動平均では見えにくいものの、12月の合計は{december}です。
25年度の売上{total}には、返品分を含みません。
【成約率】A：{rate_a}／B：{rate_b}
50個以上の注文についてのご質問ですが、全体の平均は{mean}です。
一方、{middle}は{middle_revenue}規模の市場です。
5つの地域のうち最大の{top}は、シェア{top_share}を持ちます。
直近12か月の返品は{refunds}件ありました。
1月以降、{customers}名から{orders}件の注文をいただきました。
真の差は{low}から{high}ポイントの範囲と見られます。
20代・30代も含めた全体で、平均{mean}、返品率{refund_rate}となっています。
3/31の締めで、その月の売上は{march}でした。
売上の集中度は低く、トップ10でも{top_ten}です。
①{bottom}は{bottom_share}で最下位、②{top}は{top_share}で首位です。
orders_2025.csvの全注文で見た相関係数は{r}です。
有意水準5%の両側検定で{p}でした。
12月の売上は{december}で、前月比は{change}です。
法人（B2B）のお客様も{customers}人の中に含まれます。
"""
