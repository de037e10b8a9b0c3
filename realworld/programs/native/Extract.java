import java.nio.file.Path;
import java.util.Arrays;
import org.apache.tika.io.TikaInputStream;
import org.apache.tika.metadata.Metadata;
import org.apache.tika.parser.AutoDetectParser;
import org.apache.tika.parser.ParseContext;
import org.apache.tika.parser.RecursiveParserWrapper;
import org.apache.tika.sax.BasicContentHandlerFactory;
import org.apache.tika.sax.RecursiveParserWrapperHandler;

/** Prints what Tika finds in a document and in its picture. Tika reports a picture that fails as metadata. */
public class Extract {
    public static void main(String[] args) throws Exception {
        var text = new BasicContentHandlerFactory(BasicContentHandlerFactory.HANDLER_TYPE.TEXT, -1);
        var handler = new RecursiveParserWrapperHandler(text);
        try (var input = TikaInputStream.get(Path.of(args[0]))) {
            var parser = new RecursiveParserWrapper(new AutoDetectParser());
            parser.parse(input, handler, new Metadata(), new ParseContext());
        }
        for (Metadata part : handler.getMetadataList()) {
            Arrays.stream(part.names()).filter(name -> !name.endsWith("millis")).sorted()
                .forEach(name -> System.out.println(name + ": " + String.join(", ", part.getValues(name)).strip()));
        }
        if (handler.getMetadataList().stream().noneMatch(part -> "48".equals(part.get("tiff:ImageWidth")))) {
            throw new AssertionError("the picture was not read");
        }
    }
}
