import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** Sends batches out through Arrow's C stream interface and in again. C calls back for each, and to release it. */
public class ArrowExchange {
    static byte[] batches(BufferAllocator allocator) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var ids = new IntVector("id", allocator);
        var names = new VarCharVector("name", allocator);
        try (var root = VectorSchemaRoot.of(ids, names); var writer = new ArrowStreamWriter(root, null, bytes)) {
            for (int batch = 0; batch < 2; batch++) {
                root.allocateNew();
                for (int row = 0; row < 3; row++) {
                    ids.setSafe(row, 10 * batch + row);
                    if (row != 1) names.setSafe(row, ("caf\u00e9 " + row).getBytes());
                }
                root.setRowCount(3);
                writer.writeBatch();
            }
        }
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws IOException {
        try (var allocator = new RootAllocator()) {
            try (var stream = ArrowArrayStream.allocateNew(allocator)) {
                var source = new ArrowStreamReader(new ByteArrayInputStream(batches(allocator)), allocator);
                Data.exportArrayStream(allocator, source, stream);
                try (var reader = Data.importArrayStream(allocator, stream)) {
                    while (reader.loadNextBatch()) System.out.print(reader.getVectorSchemaRoot().contentToTSVString());
                }
            }
            System.out.println(allocator.getAllocatedMemory() + " bytes not released");
        }
    }
}
