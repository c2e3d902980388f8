package dev.lockstep.sql.internal.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a flow into statements and tokens by PostgreSQL's rules. */
public final class Lexer {
    private static final int MAX_NAME_BYTES = 63;
    /** What web pages and joined files leave between words. PostgreSQL would take these for letters. */
    private static final String WIDE_SPACE = "\\p{Z}\\u200B\\uFEFF";

    private static final String LETTER = "A-Za-z_[\\x{80}-\\x{10FFFF}&&[^" + WIDE_SPACE + "]]";
    private static final Pattern WORD = Pattern.compile("[" + LETTER + "][" + LETTER + "0-9$]*+");
    private static final Pattern NUMBER = Pattern.compile("(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$([" + LETTER + "][" + LETTER + "0-9]*+)?\\$");
    private static final Pattern NUMBERED_PARAMETER = Pattern.compile("\\$\\d++");
    private static final Set<String> OPERATORS_WITH_MARK = Set.of("?|", "?&", "@?");
    private static final Pattern QUOTE_PREFIX = Pattern.compile("(?i)[bxn](?=')|u&(?=['\"])");
    private static final Pattern OPERATOR = Pattern.compile("((?!--|/\\*)[-+*/<>=~!@#%^&|`?]){1,63}");
    private static final Pattern SIGN_MAY_END_OPERATOR = Pattern.compile("[~!@#%^&|`?]");
    /**
     * White space, a comment, or a psql command that changes nothing here. Old editors end a file with Ctrl-Z.
     */
    private static final Pattern BLANK = Pattern.compile("[ \\t\\n\\r\\f\\x0B" + WIDE_SPACE + "]++|\\x1A\\z"
            + "|(--|\\\\(restrict|unrestrict|connect|c|encoding|echo|set|timing)\\b)[^\\n\\r]*+");
    /** Two strings with only a line break between them are one. */
    private static final Pattern CONTINUATION =
            Pattern.compile("[ \\t\\f]*+(--[^\\n\\r]*+)?[\\n\\r](\\s++|--[^\\n\\r]*+)*+(?=')");

    private final String text;
    private final String file;
    private final boolean takesParameters;
    private int offset;
    private Location location;
    private int locationOffset;

    private Lexer(String text, String file, boolean takesParameters) {
        this.takesParameters = takesParameters;
        this.text = text;
        this.file = file;
        this.offset = text.startsWith("\uFEFF") ? 1 : 0;
        this.location = new Location(file, 1, 1, text, offset);
        this.locationOffset = offset;
    }

    /** Another SQL, whose statements may stand between PostgreSQL's. */
    public interface Dialect {
        /** The offset after the white space and comments that come next. */
        int skipBlanks(String text, int offset);

        /** Takes the statement that starts here if it is of this dialect, and gives the offset after what it took. */
        int read(Location start);
    }

    /** Hands over the statements that are neither empty nor the dialect's, one at a time. */
    public static void read(String text, String file, Dialect dialect, Consumer<Tokens> statements) {
        Lexer lexer = new Lexer(text, file, false);
        while (lexer.offset < text.length()) {
            lexer.pass(dialect);
            List<Token> tokens = new ArrayList<>();
            StatementBodies body = new StatementBodies();
            Token token = lexer.next();
            for (;
                    token.form() != Token.Form.END || (body.isOpen() && token.start() < text.length());
                    token = lexer.next()) {
                tokens.add(token);
                body.follow(tokens);
            }
            if (body.isOpen()) {
                throw tokens.get(0).location().error(ErrorCode.SQL_SYNTAX, "the body of this statement has no end");
            }
            if (!tokens.isEmpty()) {
                statements.accept(new Tokens(tokens, token));
            }
        }
    }

    /**
     * The tokens of a text that is one query, which may have parameters.
     *
     * @param isSetting says whether it has taken a statement as a setting before the query
     */
    public static Tokens readQuery(String text, String file, Predicate<Tokens> isSetting) {
        Lexer lexer = new Lexer(text, file, true);
        Tokens query = lexer.statement();
        while (isSetting.test(query)) {
            query = lexer.statement();
        }
        while (lexer.offset < text.length()) {
            Token after = lexer.next();
            if (after.form() != Token.Form.END) {
                throw after.location()
                        .error(ErrorCode.SQL_SYNTAX, "a query is one statement, and a second starts here");
            }
        }
        return query;
    }

    private Tokens statement() {
        List<Token> tokens = new ArrayList<>();
        Token end = next();
        for (; end.form() != Token.Form.END; end = next()) {
            tokens.add(end);
        }
        return new Tokens(tokens, end, Optional.of(new ParameterMarks()));
    }

    private void pass(Dialect dialect) {
        do {
            offset = dialect.skipBlanks(text, offset);
            markLocation();
            offset = dialect.read(location);
        } while (offset > locationOffset);
    }

    private Token next() {
        skipBlanks();
        markLocation();
        if (offset == text.length() || take(";")) {
            return token(Token.Form.END, "");
        } else if (take(QUOTE_PREFIX)) {
            quoted(text.charAt(offset), false);
            return token(Token.Form.PREFIXED, taken());
        } else if (at("'")) {
            return token(Token.Form.STRING, string(false));
        } else if (at("e'") || at("E'")) {
            offset++;
            return token(Token.Form.STRING, StringEscapes.decode(string(true), location));
        } else if (takesParameters && take(NUMBERED_PARAMETER)) {
            return token(Token.Form.PARAMETER, taken());
        } else if (take(DOLLAR_QUOTE)) {
            return token(Token.Form.STRING, dollarQuoted(taken()));
        } else if (at("\"")) {
            return token(Token.Form.QUOTED_NAME, name(quoted('"', false)));
        } else if (take(WORD)) {
            return token(Token.Form.WORD, name(lowerAscii(taken())));
        } else if (take(NUMBER)) {
            if (take(WORD)) {
                throw error("trailing junk after numeric literal");
            }
            return token(Token.Form.NUMBER, taken());
        } else if (take(OPERATOR)) {
            return token(Token.Form.OPERATOR, operator());
        }
        if (!at("\0") && Character.isISOControl(text.charAt(offset))) {
            throw error("the flow holds the control character U+%04X".formatted((int) text.charAt(offset)));
        }
        offset += at("::") ? 2 : 1;
        return token(Token.Form.PUNCTUATION, taken());
    }

    private void skipBlanks() {
        do {
            while (at("/*")) {
                skipBlockComment();
            }
        } while (take(BLANK));
    }

    private void skipBlockComment() {
        markLocation();
        int depth = 0;
        do {
            if (take("/*")) {
                depth++;
            } else if (take("*/")) {
                depth--;
            } else if (offset++ == text.length()) {
                throw error("unterminated /* comment");
            }
        } while (depth > 0);
    }

    private String string(boolean escapes) {
        StringBuilder value = new StringBuilder();
        do {
            value.append(quoted('\'', escapes));
        } while (take(CONTINUATION));
        return value.toString();
    }

    private String quoted(char quote, boolean escapes) {
        StringBuilder value = new StringBuilder();
        offset++;
        while (offset < text.length()) {
            char next = text.charAt(offset++);
            if (next == quote && !take(String.valueOf(quote))) {
                return value.toString();
            }
            value.append(next);
            if (escapes && next == '\\' && offset < text.length()) {
                value.append(text.charAt(offset++));
            }
        }
        throw error(quote == '"' ? "unterminated quoted identifier" : "unterminated quoted string");
    }

    private String dollarQuoted(String delimiter) {
        int close = text.indexOf(delimiter, offset);
        if (close < 0) {
            throw error("unterminated dollar-quoted string");
        }
        String value = text.substring(offset, close);
        offset = close + delimiter.length();
        return value;
    }

    /** In {@code a<-1} the sign belongs to the number, but in {@code a%-1} to an operator that does not exist. */
    private String operator() {
        // As in "a=?", where the mark may be a parameter.
        if (takesParameters && taken().contains("?") && !OPERATORS_WITH_MARK.contains(taken())) {
            offset = locationOffset + Math.max(1, taken().indexOf('?'));
        }
        if (!SIGN_MAY_END_OPERATOR.matcher(taken()).find()) {
            while (offset > locationOffset + 1 && "+-".indexOf(text.charAt(offset - 1)) >= 0) {
                offset--;
            }
        }
        return taken().equals("!=") ? "<>" : taken();
    }

    private String name(String full) {
        if (full.isEmpty()) {
            throw error("zero-length delimited identifier");
        }
        CharBuffer fitting = CharBuffer.wrap(full);
        UTF_8.newEncoder().encode(fitting, ByteBuffer.allocate(MAX_NAME_BYTES), true);
        return full.substring(0, fitting.position());
    }

    private static String lowerAscii(String word) {
        StringBuilder lower = new StringBuilder();
        word.chars().forEach(c -> lower.append((char) (c < 0x80 ? Character.toLowerCase(c) : c)));
        return lower.toString();
    }

    /** Moves {@link #location} up to the offset, where a token starts. */
    private void markLocation() {
        int line = location.line();
        int position = location.position();
        for (; locationOffset < offset; locationOffset++) {
            char passed = text.charAt(locationOffset);
            if (passed == '\n' || (passed == '\r' && !text.startsWith("\n", locationOffset + 1))) {
                line++;
                position = 1;
            } else if (!Character.isLowSurrogate(passed)) {
                position++;
            }
        }
        location = new Location(file, line, position, text, offset);
    }

    private boolean at(String prefix) {
        return text.startsWith(prefix, offset);
    }

    private boolean take(String prefix) {
        boolean present = at(prefix);
        offset += present ? prefix.length() : 0;
        return present;
    }

    private boolean take(Pattern pattern) {
        Matcher matcher = pattern.matcher(text).region(offset, text.length());
        boolean present = matcher.lookingAt();
        offset = present ? matcher.end() : offset;
        return present;
    }

    private String taken() {
        return text.substring(locationOffset, offset);
    }

    private Token token(Token.Form form, String value) {
        if (value.indexOf('\0') >= 0) {
            throw error("SQL text cannot hold the character with code zero");
        }
        return new Token(form, value, location, locationOffset, offset);
    }

    private LockstepException error(String message) {
        return location.error(ErrorCode.SQL_SYNTAX, message);
    }
}
