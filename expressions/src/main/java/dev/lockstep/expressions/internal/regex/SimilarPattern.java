package dev.lockstep.expressions.internal.regex;

import dev.lockstep.format.error.ErrorCode;
import java.util.Iterator;
import java.util.List;

/** Rewrites a pattern of SIMILAR TO as a regular expression. */
public final class SimilarPattern {
    private SimilarPattern() {}

    public static String toRegex(String pattern, String escape) {
        if (escape.codePointCount(0, escape.length()) > 1) {
            throw ErrorCode.VALUE_INVALID.error("invalid escape string: it must be empty or one character");
        }
        // An escaped double quote on either side marks the part that substring gives.
        Iterator<String> markers = List.of("){1,1}?(", "){1,1}(?:").iterator();
        StringBuilder regex = new StringBuilder("^(?:");
        boolean escaped = false;
        int brackets = 0;
        int firstMember = 0;
        for (int codePoint : pattern.codePoints().toArray()) {
            String character = Character.toString(codePoint);
            if (escaped && codePoint == '"' && brackets == 0) {
                if (!markers.hasNext()) {
                    throw Regex.invalid("it has more than two escape-double-quote separators");
                }
                regex.append(markers.next());
            } else if (escaped) {
                regex.append('\\').append(character);
            } else if (character.equals(escape)) {
                escaped = true;
                continue;
            } else if (brackets == 0) {
                regex.append(outsideBrackets(character));
                brackets = codePoint == '[' ? 1 : 0;
                firstMember = regex.length();
            } else {
                boolean first = regex.length() == firstMember
                        || (regex.length() == firstMember + 1 && regex.charAt(firstMember) == '^');
                brackets += codePoint == '[' ? 1 : codePoint == ']' && !first ? -1 : 0;
                regex.append(codePoint == '\\' ? "\\\\" : character);
            }
            escaped = false;
        }
        return regex + ")$";
    }

    private static String outsideBrackets(String character) {
        return switch (character) {
            case "%" -> ".*";
            case "_" -> ".";
            case "(" -> "(?:";
            case "\\", ".", "^", "$" -> "\\" + character;
            default -> character;
        };
    }
}
