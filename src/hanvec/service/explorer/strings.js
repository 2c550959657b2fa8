// Localisation of the user-visible strings.

import { getState } from "./page.js";

// Each value is [English, Chinese]. Panel ids and API values (kinds, roles, positions, verdicts,
// relations, sections, error codes) are keys. {0} and {1} are parameters.
const STRINGS = {
  searchPlaceholder: ["A word, character or component", "词、字或部件"],
  searchButton: ["Search", "搜索"],
  otherLanguage: ["中文", "English"],
  welcome: ["What does your text say a word means?", "在你的语料里，这个词是什么意思？"],
  examplesPrompt: ["Search for a word, a character or a component, or try", "搜索词、字或部件，或者试试"],
  word: ["word", "词"],
  char: ["character", "字"],
  component: ["component", "部件"],
  composed: ["too rare to have its own vector; composed from its characters", "出现太少，没有自己的向量；由字义合成"],
  words: ["Words", "词"],
  chars: ["Characters", "字"],
  components: ["Components", "部件"],
  neighbours: ["Nearest neighbours", "最近邻"],
  map: ["Map", "语义地图"],
  tree: ["Characters and components", "字与部件"],
  semantic: ["meaning", "形旁"],
  phonetic: ["sound", "声旁"],
  unknown: ["part", "部件"],
  left: ["left", "左"],
  right: ["right", "右"],
  top: ["top", "上"],
  bottom: ["bottom", "下"],
  middle: ["middle", "中"],
  outside: ["outside", "外"],
  inside: ["inside", "内"],
  synonyms: ["Thesaurus", "同义词"],
  sharedCharacter: ["character", "同字"],
  sharedRadical: ["radical", "同部首"],
  synonym: ["synonym", "同义"],
  abbreviation: ["abbreviation", "简称或全称"],
  alias: ["alias", "别名"],
  variant: ["variant", "异写"],
  sibling: ["sibling", "同类"],
  antonym: ["antonym", "反义"],
  broader: ["broader", "上位"],
  narrower: ["narrower", "下位"],
  related: ["related", "相关"],
  exampleSentences: ["Examples", "例句"],
  statedInText: ["Stated in the text", "原文说明"],
  accept: ["Accept", "接受"],
  reject: ["Reject", "拒绝"],
  legend: ["Grey: shared contexts, with _ for the word and * for any word.", "灰色为共有的上下文：_ 代表该词，* 代表任意词。"],
  add: ["Add", "添加"],
  synonymPlaceholder: ["A synonym that is missing", "补充同义词"],
  analogy: ["Analogy", "类比"],
  isTo: ["is to", "之于"],
  as: ["as", "正如"],
  isToWhat: ["is to?", "之于？"],
  solve: ["Solve", "求解"],
  composedWord: ["{0} is too rare to have its own vector, so it was composed from its characters. Is it a typing error?",
    "“{0}”出现太少，没有自己的向量，已由字义合成。是否输入有误？"],
  unknownWords: ["Not in this source: {0}", "未收录：{0}"],
  needsThreeWords: ["Enter all three words.", "请填写三个词。"],
  noGlyph: ["No installed font has this character", "本机字体无法显示此字"],

  reviewTitle: ["Review", "审核"],
  openQueue: ["Review the synonyms to export", "审核将导出的同义词"],
  tab_queue: ["Pairs", "词对"],
  tab_terms: ["Discovered terms", "新发现的术语"],
  author: ["Your name", "审核人"],
  note: ["Note", "备注"],
  score: ["Score", "得分"],
  occurrences: ["Occurrences in the text", "在语料中出现的次数"],
  termFilter: ["Filter by term", "按词筛选"],
  applyFilters: ["Filter", "筛选"],
  threshold: ["Threshold", "阈值"],
  status: ["Status", "状态"],
  status_unreviewed: ["Unreviewed", "未审核"],
  status_accept: ["Accepted", "已接受"],
  "status_one-way": ["One-way", "单向"],
  status_reject: ["Rejected", "已拒绝"],
  status_all: ["Any status", "全部状态"],
  section: ["Part of the queue", "范围"],
  anySection: ["Export and near misses", "将导出及候选"],
  export: ["In the export", "将导出"],
  omitted: ["Needs --analyzer", "需指定 --analyzer"],
  near_miss: ["Near misses", "候选"],
  about_export: ["In the export", "将导出"],
  about_omitted: ["Not in the default export, because some analysers cannot load a term", "部分分词器无法加载其中的词，默认不导出"],
  about_near_miss: ["Near misses: exported only if you accept them", "候选：接受后才会导出"],
  about_rejected: ["Not exported: the pair or one of its terms is rejected", "不导出：词对或其中的术语已被拒绝"],
  relation: ["Relation", "关系"],
  anyRelation: ["Any relation", "全部关系"],
  change: ["Change", "变化"],
  anyChange: ["Changed or not", "不限变化"],
  added: ["added", "新增"],
  dropped: ["dropped", "移除"],
  against: ["Compared with", "对比对象"],
  againstLastBuild: ["Compared with the last build", "与上次构建对比"],
  againstSource: ["Compared with {0}", "与 {0} 对比"],
  pairProgress: ["{0} of {1} exported pairs are unreviewed", "将导出 {1} 对，其中 {0} 对未审核"],
  termProgress: ["{0} of {1} terms are unreviewed", "共 {1} 个术语，其中 {0} 个未审核"],
  verdictCounts: ["{0} accepted · {1} rejected · {2} match the filter", "已接受 {0} · 已拒绝 {1} · 符合筛选 {2}"],
  pairKeys: [
    "|A| accept |R| reject |→||←| one-way |S| skip |↑| back |U| undo |E| examples |N| note |/| filter",
    "|A| 接受 |R| 拒绝 |→||←| 单向 |S| 跳过 |↑| 返回 |U| 撤销 |E| 例句 |N| 备注 |/| 筛选"],
  termKeys: [
    "|A| keep whole |R| split in the next build |S| skip |↑| back |U| undo |E| examples |N| note |/| filter",
    "|A| 保留 |R| 下次构建时拆开 |S| 跳过 |↑| 返回 |U| 撤销 |E| 例句 |N| 备注 |/| 筛选"],
  oneWayFrom: ["One-way: a search for {0} also finds {1}", "单向：搜索“{0}”时也匹配“{1}”"],
  undo: ["Undo", "撤销"],
  acceptAll: ["Accept all…", "全部接受…"],
  rejectAll: ["Reject all…", "全部拒绝…"],
  confirm_accept: ["Accept all {0} in the filtered list?", "接受筛选出的全部 {0} 项？"],
  confirm_reject: ["Reject all {0} in the filtered list?", "拒绝筛选出的全部 {0} 项？"],
  includesNearMisses: ["Near misses among them, which are not exported now: {0}.", "其中 {0} 项是候选，目前不会导出。"],
  confirm: ["Confirm", "确定"],
  cancel: ["Cancel", "取消"],
  endOfQueue: ["End of the list.", "已到末尾。"],
  emptyQueue: ["Nothing matches the filter.", "没有符合筛选的条目。"],
  download: ["Download", "下载"],
  downloadSolr: ["Solr rules", "Solr 规则"],
  downloadAccepted: ["Accepted only", "仅已接受"],
  downloadSheet: ["Spreadsheet", "表格"],
  downloadBlocked: ["The export would lack the unsaved verdicts. Download it when they are saved.", "还有结论未保存，请在保存后再下载。"],
  needsAnalyzer: ["{0} is exported only with --analyzer {1}.", "“{0}”仅在指定 --analyzer {1} 时导出。"],
  neverExported: ["No analyser can load {0}, so it is not exported.", "没有分词器能加载“{0}”，不会导出。"],

  saving: ["Saving {0}…", "正在保存 {0} 项…"],
  allSaved: ["All verdicts are saved", "已全部保存"],
  notSavedYet: ["Not saved yet", "尚未保存"],
  notSaved: ["Not saved: {0}.", "{0} 项未保存。"],
  pairNotSaved: ["{0} was not saved.", "“{0}”未保存。"],
  conflict: ["{0} has changed: {1}. Your verdict was not saved; give it again to replace that one.",
    "“{0}”已被他人修改：{1}。你的结论未保存；如需覆盖，请再操作一次。"],
  moreNotices: ["And {0} more.", "另有 {0} 条。"],
  retry: ["Retry", "重试"],
  discard: ["Discard", "放弃"],
  confirmDiscard: ["Discard the unsaved verdicts ({0})?", "放弃 {0} 项未保存的结论？"],
  dismiss: ["Dismiss", "知道了"],

  unknown_word: ["Not in this source.", "未收录。"],
  invalid_field: ["The input is empty, too long or out of range.", "输入为空、过长或超出范围。"],
  invalid_verdict: ["A pair needs two different words, without commas.", "词对需要两个不同的词，且不含逗号。"],
  review_file: ["The review file is invalid: {0}", "审核文件有误（第 {1} 行）：每行应为两个词及“接受”或“拒绝”，以 UTF-8 保存。"],
  unwritable: ["{0}", "无法写入审核文件，请检查权限和磁盘空间。"],
  bad_request: ["{0}", "服务器无法处理此请求（HTTP {2}）。"],
  offline: ["The server does not answer.", "无法连接服务器。"],
  model: ["Vectors", "词向量"],
  thesaurus: ["Thesaurus", "同义词库"],
  wordCountUnit: ["words", "词"],
};

/** Return "zh" or "en", from the URL's `lang` parameter or else the browser's language. */
export const getLanguage = () =>
  (getState().lang ?? navigator.language).startsWith("zh") ? "zh" : "en";

/** Return the string for `key` in the current language, with `parameters` inserted. */
export const getString = (key, ...parameters) => STRINGS[key][getLanguage() === "zh" ? 1 : 0]
  .replaceAll(/\{(\d)\}/g, (_, index) => parameters[index]?.toLocaleString() ?? "");

/** Return the message for a failed request or batch item. One without a response is reported as offline. */
export function formatError(error) {
  const { code, error: message, status, isOffline } = error;
  if (!(message || status || isOffline)) reportError(error); // a fault of this page, not of the request
  if (!message) return status ? getString("bad_request", `HTTP ${status}`, "", status) : getString("offline");
  const lineNumber = message.match(/, line ([\d,]+):/)?.[1] ?? "?";
  return getString(code ?? "bad_request", message, lineNumber, status ?? 400);
}

/** Return `score` with two decimals, or "" for null. */
export const formatScore = (score) => score?.toFixed(2) ?? "";

/** Return a stored verdict as text, with its author and time. */
export function formatVerdict({ verdict, a, b, author, time }) {
  const direction = verdict === "one-way" ? ` ${a} → ${b}` : "";
  const localTime = time && new Date(time).toLocaleString(getLanguage(), { dateStyle: "medium", timeStyle: "short" });
  return [getString(`status_${verdict}`) + direction, author, localTime].filter(Boolean).join(" · ");
}
