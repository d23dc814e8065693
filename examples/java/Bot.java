// A Plycourt bot in Java. It plays every game, and picks the legal move nearest the list's middle.
//
//     plycourt check "stdio:java Bot.java"

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;

public class Bot {
    static List<String> split(String list) {
        return list.equals("-") ? List.of() : List.of(list.split(","));
    }

    static String choose(List<String> legal, List<String> played) {
        // Replay `played` on a board of your own here, and search it.
        System.out.printf("# %d moves so far%n", played.size());  // any other line starts with #
        return legal.get(legal.size() / 2);
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            // The side, X or O; the milliseconds, or "-"; the legal moves; and the moves so far.
            String[] fields = line.split(" ");
            System.out.println(choose(split(fields[2]), split(fields[3])));
            System.out.flush();  // or it might never be sent
        }
    }
}
