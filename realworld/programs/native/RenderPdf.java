import java.io.File;
import java.io.IOException;
import javax.imageio.ImageIO;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.rendering.PDFRenderer;

/** Renders a document's first page to a PNG. */
public class RenderPdf {
    public static void main(String[] args) throws IOException {
        try (var document = Loader.loadPDF(new File(args[0]))) {
            var image = new PDFRenderer(document).renderImageWithDPI(0, 96);
            ImageIO.write(image, "png", new File("out/page.png"));
            System.out.println(image.getWidth() + " by " + image.getHeight());
        }
    }
}
