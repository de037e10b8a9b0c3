import java.math.*;
import java.nio.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.regex.*;

/** A dozen kinds of everyday code. `Shapes NAME ROUNDS` prints a checksum, and its microseconds on stderr. */
public class Shapes {
    static final Random RANDOM = new Random(1);

    static long life() {
        boolean[][] now = new boolean[64][64];
        for (boolean[] row : now) for (int x = 0; x < 64; x++) row[x] = RANDOM.nextInt(3) == 0;
        long alive = 0;
        for (int generation = 0; generation < 4; generation++) {
            boolean[][] next = new boolean[64][64];
            for (int y = 0; y < 64; y++) for (int x = 0; x < 64; x++) {
                int around = 0;
                for (int dy = -1; dy <= 1; dy++) for (int dx = -1; dx <= 1; dx++) if (now[y + dy & 63][x + dx & 63]) around++;
                if (next[y][x] = around == 3 || around == 4 && now[y][x]) alive++;
            }
            now = next;
        }
        return alive;
    }

    static String word(int length) {
        StringBuilder text = new StringBuilder();
        while (text.length() < length) text.append((char) ('a' + RANDOM.nextInt(6)));
        return text.toString();
    }

    static long subsequence() {
        String one = word(500), other = word(500);
        int[][] best = new int[501][501];
        for (int i = 1; i <= 500; i++) for (int j = 1; j <= 500; j++) {
            best[i][j] = one.charAt(i - 1) == other.charAt(j - 1) ? best[i - 1][j - 1] + 1 : Math.max(best[i - 1][j], best[i][j - 1]);
        }
        return best[500][500];
    }

    record Complex(double re, double im) {
        Complex plus(Complex z) { return new Complex(re + z.re, im + z.im); }
        Complex minus(Complex z) { return new Complex(re - z.re, im - z.im); }
        Complex times(Complex z) { return new Complex(re * z.re - im * z.im, re * z.im + im * z.re); }
    }

    static Complex[] fourier(Complex[] input, int start, int stride) {
        int count = input.length / stride;
        if (count == 1) return new Complex[] {input[start]};
        Complex[] even = fourier(input, start, 2 * stride), odd = fourier(input, start + stride, 2 * stride), all = new Complex[count];
        for (int k = 0; k < count / 2; k++) {
            Complex turned = new Complex(Math.cos(2 * Math.PI * k / count), -Math.sin(2 * Math.PI * k / count)).times(odd[k]);
            all[k] = even[k].plus(turned);
            all[k + count / 2] = even[k].minus(turned);
        }
        return all;
    }

    static long transform() {
        Complex[] signal = new Complex[2048];
        Arrays.setAll(signal, i -> new Complex(RANDOM.nextDouble(), 0));
        return Math.round(fourier(signal, 0, 1)[5].re * 1000);
    }

    record Edge(int to, long cost) {}

    static long paths() {
        List<List<Edge>> graph = new ArrayList<>();
        for (int node = 0; node < 4000; node++) {
            graph.add(new ArrayList<>());
            for (int edge = 0; edge < 5; edge++) graph.get(node).add(new Edge(RANDOM.nextInt(4000), RANDOM.nextInt(100)));
        }
        Map<Integer, Long> settled = new TreeMap<>();
        Queue<Edge> open = new PriorityQueue<>(Comparator.comparingLong(Edge::cost));
        for (open.add(new Edge(0, 0)); !open.isEmpty(); ) {
            Edge nearest = open.poll();
            if (settled.putIfAbsent(nearest.to, nearest.cost) != null) continue;
            for (Edge edge : graph.get(nearest.to)) open.add(new Edge(edge.to, nearest.cost + edge.cost));
        }
        return settled.values().stream().mapToLong(Long::longValue).sum();
    }

    static class Reader {
        final String text;
        int at;

        Reader(String text) { this.text = text; }

        Object read() {
            switch (text.charAt(at++)) {
                case '[':
                    List<Object> items = new ArrayList<>();
                    do items.add(read()); while (text.charAt(at++) == ',');
                    return items;
                case '"':
                    int start = at;
                    at = text.indexOf('"', at) + 1;
                    return text.substring(start, at - 1);
                default:
                    int first = --at;
                    while (Character.isDigit(text.charAt(at))) at++;
                    return Integer.valueOf(text.substring(first, at));
            }
        }
    }

    static long parser() {
        StringJoiner rows = new StringJoiner(",", "[", "]");
        for (int row = 0; row < 100; row++) rows.add("[" + RANDOM.nextInt(100_000) + ",\"name " + row + "\",[1,2,3]]");
        return new Reader(rows.toString()).read().hashCode();
    }

    enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

    record Card(int rank, String suit) {}

    static long records() {
        Map<Card, Integer> counts = new HashMap<>();
        for (int i = 0; i < 1000; i++) counts.merge(new Card(RANDOM.nextInt(100), Suit.values()[i & 3].name()), 1, Integer::sum);
        List<Card> cards = new ArrayList<>(counts.keySet());
        cards.sort(Comparator.<Card, Integer>comparing(counts::get).thenComparing(Card::suit).thenComparingInt(Card::rank));
        return cards.get(7).rank;
    }

    static final Pattern ADDRESS = Pattern.compile("([a-c]+)@(\\w+)\\.(?:fe|ed)");

    static long regex() {
        long found = 0;
        for (int line = 0; line < 100; line++) {
            Matcher matcher = ADDRESS.matcher(word(12) + "@" + word(8) + "." + word(2) + " " + word(20));
            while (matcher.find()) found += matcher.group(1).length();
        }
        return found;
    }

    static long decimals() {
        BigDecimal balance = BigDecimal.TEN, rate = new BigDecimal("1.0125");
        BigInteger product = BigInteger.ONE;
        for (int month = 1; month < 500; month++) {
            balance = balance.multiply(rate).add(BigDecimal.valueOf(month, 2)).setScale(4, RoundingMode.HALF_EVEN);
            product = product.multiply(BigInteger.valueOf(month)).mod(BigInteger.ONE.shiftLeft(200).add(BigInteger.TEN));
        }
        return balance.toString().hashCode() + product.bitLength();
    }

    static int checked(int value, int depth) {
        if (depth > 0) return checked(value, depth - 1) + 1;
        if (value % 4 == 0) throw new IllegalArgumentException("bad " + value);
        return value;
    }

    static long exceptions() {
        long sum = 0;
        for (int value = 0; value < 1000; value++) {
            try {
                sum += checked(value, 5);
            } catch (IllegalArgumentException e) {
                sum += e.getMessage().length();
            }
        }
        return sum;
    }

    static long buffers() {
        ByteBuffer buffer = ByteBuffer.allocate(14_000);
        while (buffer.hasRemaining()) buffer.putInt(RANDOM.nextInt()).putLong(buffer.position()).putShort((short) 7);
        long sum = Base64.getEncoder().encodeToString(buffer.array()).hashCode();
        for (buffer.flip(); buffer.hasRemaining(); ) sum += buffer.getInt() + buffer.getLong() + buffer.getShort();
        return sum;
    }

    static long formatting() {
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            String line = String.format(Locale.ROOT, "%5d;%-8s;%.2f;", i, word(4), RANDOM.nextDouble()) + RANDOM.nextDouble();
            sum += line.toUpperCase(Locale.ROOT).hashCode() + (long) (1000 * Double.parseDouble(line.split(";")[3]));
        }
        return sum;
    }

    static long concurrent() {
        ConcurrentMap<Integer, LongAdder> totals = new ConcurrentHashMap<>();
        Queue<Integer> queue = new ConcurrentLinkedQueue<>();
        AtomicReference<Integer> last = new AtomicReference<>(0);
        Lock lock = new ReentrantLock();
        for (int i = 0; i < 1000; i++) queue.add(RANDOM.nextInt(200));
        for (Integer key; (key = queue.poll()) != null; ) {
            lock.lock();
            totals.computeIfAbsent(key, absent -> new LongAdder()).add(last.getAndSet(key));
            lock.unlock();
        }
        return totals.values().stream().mapToLong(LongAdder::sum).sum();
    }

    public static void main(String[] args) throws Exception {
        var shape = Shapes.class.getDeclaredMethod(args[0]);
        long checksum = 0, start = System.nanoTime();
        for (int round = Integer.parseInt(args[1]); round > 0; round--) checksum = checksum * 31 + (Long) shape.invoke(null);
        System.err.println((System.nanoTime() - start) / 1000);
        System.out.println(checksum);
    }
}
