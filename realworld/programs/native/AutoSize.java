import java.io.IOException;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;

/** Sizes columns to their text. Without fonts, POI would give narrow and wide letters the same width. */
public class AutoSize {
    public static void main(String[] args) throws IOException {
        String[] texts = {"iiiiiiiiiiiiiiii", "WWWWWWWWWWWWWWWW", "Cr\u00e8me br\u00fbl\u00e9e, large and bold"};
        try (var workbook = new XSSFWorkbook()) {
            var sheet = workbook.createSheet();
            var row = sheet.createRow(0);
            for (int column = 0; column < texts.length; column++) row.createCell(column).setCellValue(texts[column]);
            var font = workbook.createFont();
            font.setBold(true);
            font.setFontHeightInPoints((short) 18);
            var style = workbook.createCellStyle();
            style.setFont(font);
            row.getCell(2).setCellStyle(style);
            for (int column = 0; column < texts.length; column++) {
                sheet.autoSizeColumn(column);
                System.out.println(texts[column] + ": " + sheet.getColumnWidth(column));
            }
            if (sheet.getColumnWidth(0) >= sheet.getColumnWidth(1)) throw new AssertionError("no font was measured");
        }
    }
}
