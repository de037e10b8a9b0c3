import java.io.*;

/** Has run hot code before a debugger comes, and is in the middle of two methods when it does. */
public class Running {
    static volatile boolean isWarm;

    static int hot(int number) {
        int mixed = number * 31; // @hot
        return mixed ^ mixed >>> 7;
    }

    static boolean isEven(long number) {
        return number % 2 == 0;
    }

    /** It ends only if a debugger changes a local. */
    static synchronized void spin() {
        int step = 2;
        for (long turns = 0, even = 0; isEven(even); turns++) {
            even += step; // @spin
            if (turns == 1_000_000) {
                isWarm = true;
            }
        }
        System.out.println("step " + step);
    }

    public static void main(String[] args) throws Exception {
        int sum = 0;
        for (int turn = 0; turn < 300_000; turn++) {
            sum += hot(turn);
        }
        Thread spinner = new Thread(Running::spin, "spinner");
        if (Boolean.getBoolean("spin")) {
            spinner.start();
            while (!isWarm) {
                Thread.sleep(1);
            }
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; ) {
            int length = line.length(); // @line
            System.out.println(line + " " + hot(length) + " " + sum);
        }
        spinner.join();
    }
}
