import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.miscellaneous.PerFieldAnalyzerWrapper;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

/**
 * Indexes and searches fields whose analysers are built from Lucene's factories, as in Solr.
 *
 * <p>Usage: {@code SearchFields CONFIG_DIRECTORY}. Each input line is a command and its URL-encoded
 * arguments, separated by tabs. The commands must come in this order:
 *
 * <ul>
 *   <li>{@code charFilter|tokenizer|filter index|query FIELD FACTORY (KEY VALUE)...}
 *   <li>{@code document TEXT} adds the text to every field.
 *   <li>{@code analyze FIELD TEXT} prints the tokens of a query.
 *   <li>{@code search SHOULD|MUST TEXT FIELD[^BOOST]...} prints {@code DOCUMENT:SCORE} for each
 *       match, with the scores of the fields summed, as edismax does for {@code tie=1}.
 * </ul>
 */
public class SearchFields {
  private final Path configDirectory;
  private final Map<List<String>, CustomAnalyzer.Builder> builders = new HashMap<>();
  private final Map<String, Analyzer> indexAnalyzers = new HashMap<>();
  private final Map<String, Analyzer> queryAnalyzers = new HashMap<>();
  private IndexWriter writer;
  private IndexSearcher searcher;

  private SearchFields(Path configDirectory) {
    this.configDirectory = configDirectory;
  }

  public static void main(String[] args) throws Exception {
    SearchFields fields = new SearchFields(Path.of(args[0]));
    StringBuilder output = new StringBuilder();
    for (String line : new String(System.in.readAllBytes(), UTF_8).split("\n")) {
      List<String> values =
          Arrays.stream(line.split("\t", -1)).map(v -> URLDecoder.decode(v, UTF_8)).toList();
      switch (values.get(0)) {
        case "document" -> fields.addDocument(values.get(1));
        case "analyze" -> output.append(fields.analyze(values.get(1), values.get(2))).append('\n');
        case "search" -> output.append(fields.search(values)).append('\n');
        default -> fields.addComponent(values);
      }
    }
    System.out.write(output.toString().getBytes(UTF_8));
    System.out.flush();
  }

  private void addComponent(List<String> values) throws Exception {
    CustomAnalyzer.Builder builder =
        builders.computeIfAbsent(
            values.subList(1, 3), key -> CustomAnalyzer.builder(configDirectory));
    String factory = values.get(3);
    String[] parameters = values.subList(4, values.size()).toArray(String[]::new);
    switch (values.get(0)) {
      case "charFilter" -> builder.addCharFilter(factory, parameters);
      case "tokenizer" -> builder.withTokenizer(factory, parameters);
      case "filter" -> builder.addTokenFilter(factory, parameters);
      default -> throw new IllegalArgumentException("unknown command: " + values.get(0));
    }
  }

  private void openWriter() throws Exception {
    if (writer != null) {
      return;
    }
    builders.forEach(
        (key, builder) ->
            (key.get(0).equals("index") ? indexAnalyzers : queryAnalyzers)
                .put(key.get(1), builder.build()));
    IndexWriterConfig config =
        new IndexWriterConfig(new PerFieldAnalyzerWrapper(null, indexAnalyzers));
    // Without merges, a document's id is its position in the input.
    config.setMergePolicy(NoMergePolicy.INSTANCE);
    writer = new IndexWriter(new ByteBuffersDirectory(), config);
  }

  private void addDocument(String text) throws Exception {
    openWriter();
    Document document = new Document();
    for (String field : indexAnalyzers.keySet()) {
      document.add(new TextField(field, text, Field.Store.NO));
    }
    writer.addDocument(document);
  }

  private String analyze(String field, String text) throws Exception {
    openWriter();
    StringJoiner tokens = new StringJoiner(" ");
    try (TokenStream stream = queryAnalyzers.get(field).tokenStream(field, text)) {
      stream.reset();
      while (stream.incrementToken()) {
        tokens.add(stream.getAttribute(CharTermAttribute.class).toString());
      }
      stream.end();
    }
    return tokens.toString();
  }

  private String search(List<String> values) throws Exception {
    if (searcher == null) {
      searcher = new IndexSearcher(DirectoryReader.open(writer));
    }
    BooleanQuery.Builder query = new BooleanQuery.Builder();
    for (String boostedField : values.subList(3, values.size())) {
      String[] parts = (boostedField + "^1").split("\\^");
      String field = parts[0];
      Query clause =
          new QueryBuilder(queryAnalyzers.get(field))
              .createBooleanQuery(field, values.get(2), Occur.valueOf(values.get(1)));
      if (clause != null) {
        query.add(new BoostQuery(clause, Float.parseFloat(parts[1])), Occur.SHOULD);
      }
    }
    StringJoiner matches = new StringJoiner(" ");
    for (ScoreDoc match : searcher.search(query.build(), Integer.MAX_VALUE).scoreDocs) {
      matches.add(match.doc + ":" + match.score);
    }
    return matches.toString();
  }
}
