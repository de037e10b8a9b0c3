import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import javax.imageio.ImageIO;
import org.apache.poi.util.Units;
import org.apache.poi.xwpf.usermodel.Document;
import org.apache.poi.xwpf.usermodel.XWPFDocument;

/** A document with a paragraph and a picture. */
public class MakeDocx {
    public static void main(String[] args) throws Exception {
        var picture = new BufferedImage(48, 32, BufferedImage.TYPE_INT_RGB);
        for (int i = 0; i < 48 * 32; i++) picture.setRGB(i % 48, i / 48, i * 4099);
        var png = new ByteArrayOutputStream();
        ImageIO.write(picture, "png", png);
        try (var document = new XWPFDocument(); var file = new FileOutputStream(args[0])) {
            document.createParagraph().createRun().setText("The caf\u00e9's stock, with a chart.");
            document.createParagraph().createRun().addPicture(new ByteArrayInputStream(png.toByteArray()),
                Document.PICTURE_TYPE_PNG, "chart.png", Units.toEMU(48), Units.toEMU(32));
            document.write(file);
        }
    }
}
