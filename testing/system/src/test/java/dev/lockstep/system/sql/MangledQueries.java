package dev.lockstep.system.sql;

import dev.lockstep.sql.internal.Scripts;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The queries of queries.txt, each with up to two words taken out and perhaps a stray one put in. */
final class MangledQueries {
    private final List<String> queries = Scripts.lines("queries.txt").toList();
    private final List<String> vocabulary =
            queries.stream().flatMap(query -> words(query).stream()).toList();
    private final Random random;

    MangledQueries(long seed) {
        random = new Random(seed);
    }

    String next() {
        List<String> words = words(queries.get(random.nextInt(queries.size())));
        int at = random.nextInt(words.size());
        words.subList(at, Math.min(words.size(), at + random.nextInt(3))).clear();
        if (words.isEmpty() || random.nextBoolean()) {
            words.add(at, vocabulary.get(random.nextInt(vocabulary.size())));
        }
        return String.join(" ", words);
    }

    private static List<String> words(String query) {
        return Pattern.compile("[(),]|[^(), ]+")
                .matcher(query)
                .results()
                .map(word -> word.group())
                .collect(Collectors.toCollection(ArrayList::new));
    }
}
