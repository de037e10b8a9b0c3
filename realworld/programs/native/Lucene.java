import java.io.IOException;
import java.nio.file.Path;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.store.MMapDirectory;

/** Indexes and searches in mapped files. Lucene calls getpagesize and posix_madvise through the foreign linker. */
public class Lucene {
    static final String[] WORDS = {"tea", "coffee", "milk", "sugar", "lemon", "honey", "water"};

    public static void main(String[] args) throws IOException {
        try (FSDirectory directory = FSDirectory.open(Path.of("index"))) {
            if (!(directory instanceof MMapDirectory mapped && MMapDirectory.supportsMadvise())) {
                throw new AssertionError("Lucene does without native calls");
            }
            mapped.setReadAdvice(MMapDirectory.ADVISE_BY_CONTEXT);
            try (var writer = new IndexWriter(directory, new IndexWriterConfig())) {
                for (int number = 0; number < 200; number++) {
                    String text = WORDS[number % 7] + " with " + (WORDS[number % 5] + " ").repeat(1 + number % 3);
                    var document = new Document();
                    document.add(new TextField("text", text + number, Field.Store.YES));
                    writer.addDocument(document);
                }
            }
            try (var reader = DirectoryReader.open(directory)) {
                var searcher = new IndexSearcher(reader);
                for (ScoreDoc hit : searcher.search(new TermQuery(new Term("text", "lemon")), 5).scoreDocs) {
                    System.out.println(hit.score + " " + searcher.storedFields().document(hit.doc).get("text"));
                }
            }
        }
    }
}
