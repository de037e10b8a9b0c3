import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.*;
import java.io.IOException;
import org.apache.commons.lang3.StringUtils;

/** Tells which copy of a library its application sees, and how often this copy of the servlet was called. */
@WebServlet("/version")
public class VersionServlet extends HttpServlet {
    private static int calls;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String version = StringUtils.class.getPackage().getImplementationVersion();
        response.getWriter().print(StringUtils.capitalize("lang ") + version + ", call " + ++calls);
    }
}
