import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.commons.lang3.StringUtils;

/** Hashes a large buffer, and does a little with another library, until it has input. */
public class Fingerprints {
    static int fingerprint(byte[] data) {
        return MurmurHash3.hash32x86(data) + StringUtils.length("a little");
    }

    public static void main(String[] args) throws Exception {
        byte[] data = new byte[1 << 15];
        System.out.println("ready");
        for (int sum = 0; System.in.available() == 0;) {
            for (int i = 0; i < 20; i++) {
                sum += fingerprint(data);
            }
        }
    }
}
