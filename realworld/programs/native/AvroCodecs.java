import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;

/** Writes an Avro file with the codec that is named, and reads it back. */
public class AvroCodecs {
    public static void main(String[] args) throws IOException {
        Schema schema = SchemaBuilder.record("Item").fields().requiredLong("id").requiredString("name").endRecord();
        File file = new File("out/items.avro");
        try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(schema))) {
            writer.setCodec(CodecFactory.fromString(args[0])).setSyncInterval(8192);
            writer.create(schema, new FileOutputStream(file), new byte[16]); // the marker is otherwise random
            for (long id = 0; id < 3000; id++) {
                writer.append(new GenericRecordBuilder(schema).set("id", id).set("name", "item " + id % 70).build());
            }
        }
        try (var reader = new DataFileReader<GenericRecord>(file, new GenericDatumReader<>())) {
            long sum = 0;
            for (GenericRecord item : reader) sum += (long) item.get("id") + item.get("name").toString().hashCode();
            System.out.println(reader.getMetaString("avro.codec") + ": " + file.length() + " bytes, sum " + sum);
        }
    }
}
