import java.util.Map;
import org.apache.lucene.analysis.cn.smart.HMMChineseTokenizer;
import org.opensearch.index.analysis.TokenizerFactory;
import org.opensearch.indices.analysis.AnalysisModule.AnalysisProvider;
import org.opensearch.plugins.AnalysisPlugin;
import org.opensearch.plugins.Plugin;

/**
 * Registers Lucene's smartcn tokenizer under the name that the analysis-smartcn plugin gives it.
 * conda-forge's OpenSearch does not include that plugin.
 */
public class SmartcnPlugin extends Plugin implements AnalysisPlugin {
  @Override
  public Map<String, AnalysisProvider<TokenizerFactory>> getTokenizers() {
    return Map.of(
        "smartcn_tokenizer",
        (indexSettings, environment, name, settings) ->
            TokenizerFactory.newFactory(name, HMMChineseTokenizer::new));
  }
}
