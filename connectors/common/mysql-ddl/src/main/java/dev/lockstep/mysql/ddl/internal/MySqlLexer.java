package dev.lockstep.mysql.ddl.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Cuts one statement into words by MySQL's rules. The contents of a version comment, such as {@code /*!50100}, count
 * as code.
 */
final class MySqlLexer {
    private static final Pattern BLANK =
            Pattern.compile("\\s++|(#|--(?=\\s|$))[^\\n]*+|/\\*(?!M?!).*?(\\*/|\\z)", Pattern.DOTALL);
    private static final Pattern CODE_COMMENT = Pattern.compile("/\\*M?!\\d{0,6}");
    private static final Pattern BARE = Pattern.compile("[\\w$\\x{80}-\\x{10FFFF}]++");

    private final String text;
    private final boolean backslashEscapes;
    private int offset;
    private boolean isInCodeComment;

    MySqlLexer(String text, int offset, boolean backslashEscapes) {
        this.text = text;
        this.offset = offset;
        this.backslashEscapes = backslashEscapes;
    }

    int offset() {
        return offset;
    }

    /** The words up to the next semicolon, which is passed too. */
    List<MySqlToken> statement() {
        List<MySqlToken> words = new ArrayList<>();
        for (skipBlanks(); offset < text.length(); skipBlanks()) {
            MySqlToken word = word();
            if (word.is(";")) {
                break;
            }
            words.add(word);
        }
        return words;
    }

    private void skipBlanks() {
        while (true) {
            if (take(CODE_COMMENT)) {
                isInCodeComment = true;
            } else if (isInCodeComment && text.startsWith("*/", offset)) {
                isInCodeComment = false;
                offset += 2;
            } else if (!take(BLANK)) {
                return;
            }
        }
    }

    private MySqlToken word() {
        int start = offset;
        if (take(BARE)) {
            return new MySqlToken(MySqlToken.Form.BARE, text.substring(start, offset));
        }
        char first = text.charAt(offset++);
        return switch (first) {
            case '`', '"' -> new MySqlToken(MySqlToken.Form.QUOTED, quoted(first));
            case '\'' -> new MySqlToken(MySqlToken.Form.STRING, quoted(first));
            default -> new MySqlToken(MySqlToken.Form.SYMBOL, String.valueOf(first));
        };
    }

    private String quoted(char quote) {
        StringBuilder value = new StringBuilder();
        while (offset < text.length()) {
            char next = text.charAt(offset++);
            boolean hasMore = offset < text.length();
            if (next == '\\' && hasMore && backslashEscapes && quote != '`') {
                value.append(escaped(text.charAt(offset++)));
            } else if (next != quote) {
                value.append(next);
            } else if (hasMore && text.charAt(offset) == quote) {
                value.append(text.charAt(offset++));
            } else {
                break;
            }
        }
        return value.toString();
    }

    private static char escaped(char letter) {
        return switch (letter) {
            case '0' -> '\0';
            case 'b' -> '\b';
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case 'Z' -> 0x1A;
            default -> letter;
        };
    }

    private boolean take(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(offset, text.length());
        boolean present = matcher.lookingAt();
        offset = present ? matcher.end() : offset;
        return present;
    }
}
