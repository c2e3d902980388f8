package dev.lockstep.sql.internal.syntax;

import java.text.Normalizer;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Finds what a misspelt name may have meant. */
public final class Suggestions {
    private Suggestions() {}

    /** The end of a message that offers the nearest candidate, or nothing if none is near. */
    public static String of(String name, Collection<String> candidates) {
        if (candidates.stream()
                .anyMatch(other -> !other.equals(name) && composed(other).equals(composed(name)))) {
            return "; one that looks the same does, but its accents are other Unicode characters";
        }
        int allowed = Math.max(1, name.length() / 3);
        return candidates.stream()
                .filter(candidate -> !candidate.equals(name) && distance(name, candidate) <= allowed)
                .filter(candidate -> distance(name, candidate) < Math.min(name.length(), candidate.length()))
                .min(Comparator.comparingInt((String candidate) -> distance(name, candidate))
                        .thenComparing(Comparator.naturalOrder()))
                .map(nearest -> "; did you mean \"" + nearest + "\"?")
                .orElse("");
    }

    private static String composed(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFC);
    }

    /** The fewest insertions, deletions, replacements and swaps of neighbours, whatever the letters' case. */
    private static int distance(String one, String other) {
        char[] a = one.toLowerCase(Locale.ROOT).toCharArray();
        char[] b = other.toLowerCase(Locale.ROOT).toCharArray();
        int[][] edits = new int[a.length + 1][b.length + 1];
        for (int i = 0; i <= a.length; i++) {
            for (int j = 0; j <= b.length; j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replaced = edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
                edits[i][j] = Math.min(replaced, 1 + Math.min(edits[i - 1][j], edits[i][j - 1]));
                if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length][b.length];
    }
}
