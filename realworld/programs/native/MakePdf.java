import java.awt.image.BufferedImage;
import java.io.IOException;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.PDPageContentStream;
import org.apache.pdfbox.pdmodel.common.PDRectangle;
import org.apache.pdfbox.pdmodel.font.PDType0Font;
import org.apache.pdfbox.pdmodel.graphics.image.JPEGFactory;

/** A small page with a ruled table and a JPEG. Its font is embedded, so that no reader needs the system's. */
public class MakePdf {
    static final String FONT = "/org/apache/pdfbox/resources/ttf/LiberationSans-Regular.ttf";
    static final String[][] TABLE = {
        {"Item", "Count", "Price"}, {"Tea", "12", "3.50"}, {"Caf\u00e9", "7", "4.25"}, {"Milk", "30", "0.99"},
    };

    public static void main(String[] args) throws IOException {
        try (var document = new PDDocument()) {
            var page = new PDPage(new PDRectangle(280, 220));
            document.addPage(page);
            var font = PDType0Font.load(document, PDDocument.class.getResourceAsStream(FONT));
            var picture = new BufferedImage(32, 32, BufferedImage.TYPE_INT_RGB);
            for (int i = 0; i < 32 * 32; i++) picture.setRGB(i % 32, i / 32, i % 32 << 19 | i / 32 << 11 | 128);
            try (var content = new PDPageContentStream(document, page)) {
                for (int row = 0; row < TABLE.length; row++) {
                    for (int column = 0; column < 3; column++) {
                        int x = 20 + 80 * column, y = 180 - 20 * row;
                        content.addRect(x, y, 80, 20);
                        content.stroke();
                        content.beginText();
                        content.setFont(font, 11);
                        content.newLineAtOffset(x + 5, y + 6);
                        content.showText(TABLE[row][column]);
                        content.endText();
                    }
                }
                content.drawImage(JPEGFactory.createFromImage(document, picture), 20, 20, 60, 60);
                content.setNonStrokingColor(0f, 0.4f, 1f, 0f); // CMYK, which takes a colour profile to render
                content.moveTo(120, 20);
                content.curveTo(140, 100, 200, 100, 240, 20);
                content.fill();
            }
            document.save(args[0]);
        }
    }
}
