package dev.lockstep.expressions.internal.collation;

import com.ibm.icu.text.Collator;
import com.ibm.icu.text.RuleBasedCollator;
import dev.lockstep.format.internal.collation.CollationSamples;
import dev.lockstep.format.internal.row.ByteKey;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Puts back the common characters that ICU has moved between the server's version and ours. */
final class IcuCorrections {
    /** Rules that are needed where the server sorts the first text before the second, and we do not. */
    private record Correction(String first, String second, String rules) {
        boolean isNeeded(Collator ours, List<String> sorted) {
            return sorted.contains(first)
                    && sorted.contains(second)
                    && sorted.indexOf(first) < sorted.indexOf(second)
                    && ours.compare(first, second) > 0;
        }
    }

    private static final List<Correction> MARKS = List.of(
            // Before ICU 73 each quotation mark had a place of its own. Since then they differ only as accents do.
            new Correction("'b", "’a", "&''<'‘'<'’'<'‚'<'‛' &'\"'<'“'<'”'<'„'<'‟'<'⹂'<'〝'<'〞'<'〟'"),
            // So had the geresh and the gershayim, except in Hebrew, where they came just before the plain marks.
            new Correction("'b", "\u05f3a", "&\u05c6<\u05f3<\u05f4"),
            new Correction("\u05f3a", "'a", "&[before 2]''<<\u05f3 &[before 2]'\"'<<\u05f4"));

    private IcuCorrections() {}

    /**
     * The collator itself if it needs no correction.
     *
     * @param sorted the {@link CollationSamples#forIcu samples} in the server's order
     */
    static RuleBasedCollator apply(RuleBasedCollator ours, List<String> sorted) throws Exception {
        String marks = MARKS.stream()
                .filter(mark -> mark.isNeeded(ours, sorted))
                .map(Correction::rules)
                .collect(Collectors.joining());
        String ideographs = moves(
                ours, sorted.stream().filter(CollationSamples::isIdeograph).toList());
        if (marks.isEmpty() && ideographs.isEmpty()) {
            return ours;
        }
        RuleBasedCollator corrected = new RuleBasedCollator(marks + ours.getRules() + "\n" + ideographs);
        // The options in a locale's name are not among its rules.
        corrected.setStrength(ours.getStrength());
        corrected.setDecomposition(ours.getDecomposition());
        corrected.setAlternateHandlingShifted(ours.isAlternateHandlingShifted());
        corrected.setMaxVariable(ours.getMaxVariable());
        corrected.setCaseLevel(ours.isCaseLevel());
        corrected.setLowerCaseFirst(ours.isLowerCaseFirst());
        corrected.setUpperCaseFirst(ours.isUpperCaseFirst());
        corrected.setFrenchCollation(ours.isFrenchCollation());
        corrected.setNumericCollation(ours.getNumericCollation());
        corrected.setReorderCodes(ours.getReorderCodes());
        return corrected;
    }

    /** The rules that put as few characters as possible behind their predecessors at the server. */
    private static String moves(Collator ours, List<String> characters) {
        BitSet staying = longestAscending(characters.stream()
                .map(character -> new ByteKey(ours.getCollationKey(character).toByteArray()))
                .toList());
        StringBuilder rules = new StringBuilder();
        for (int i = 1; i < characters.size(); i++) {
            if (!staying.get(i)) {
                rules.append(i == 1 || staying.get(i - 1) ? "&" + characters.get(i - 1) : "");
                rules.append('<').append(characters.get(i));
            }
        }
        return rules.toString();
    }

    /** The indexes of a longest subsequence that ascends. */
    private static BitSet longestAscending(List<ByteKey> keys) {
        // For each length, the least key with which a subsequence of that length ends.
        TreeMap<ByteKey, Integer> ends = new TreeMap<>();
        int[] previous = new int[keys.size()];
        for (int i = 0; i < keys.size(); i++) {
            Map.Entry<ByteKey, Integer> before = ends.floorEntry(keys.get(i));
            previous[i] = before == null ? -1 : before.getValue();
            ByteKey beaten = ends.ceilingKey(keys.get(i));
            if (beaten != null) {
                ends.remove(beaten);
            }
            ends.put(keys.get(i), i);
        }
        BitSet indexes = new BitSet();
        for (int i = ends.isEmpty() ? -1 : ends.lastEntry().getValue(); i >= 0; i = previous[i]) {
            indexes.set(i);
        }
        return indexes;
    }
}
