package dev.lockstep.mysql.ddl.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cursor over a statement of MySQL's, or a part of one. A phrase is keywords or symbols with a space between each two. */
public final class TokenCursor {
    private final List<MySqlToken> words;
    private final int end;
    private int index;

    private TokenCursor(List<MySqlToken> words, int end) {
        this.words = words;
        this.end = end;
    }

    public static TokenCursor of(String statement) {
        return read(statement, 0, true);
    }

    /** The statement that starts at an offset of a text. */
    public static TokenCursor read(String text, int offset, boolean backslashEscapes) {
        MySqlLexer scanner = new MySqlLexer(text, offset, backslashEscapes);
        List<MySqlToken> words = scanner.statement();
        return new TokenCursor(words, scanner.offset());
    }

    public static String quote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    public static String quote(RelationName name) {
        return (name.schema() == null ? "" : quote(name.schema()) + ".") + quote(name.name());
    }

    /** A string that means the same in every sql_mode. */
    public static String literal(String text) {
        return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }

    /** The offset after the statement. */
    public int end() {
        return end;
    }

    /** Another cursor over what remains, for looking ahead. */
    public TokenCursor copy() {
        return part(index, words.size());
    }

    private TokenCursor part(int from, int to) {
        return new TokenCursor(words.subList(from, to), end);
    }

    public boolean atEnd() {
        return index == words.size();
    }

    /** Whether any of some phrases comes next. */
    public boolean at(String... phrases) {
        return Stream.of(phrases).anyMatch(phrase -> lengthOf(phrase) > 0);
    }

    /** Moves past the first of some phrases that comes next, if any does. */
    public boolean take(String... phrases) {
        for (String phrase : phrases) {
            int length = lengthOf(phrase);
            if (length > 0) {
                index += length;
                return true;
            }
        }
        return false;
    }

    private int lengthOf(String phrase) {
        String[] parts = phrase.split(" ", -1);
        for (int i = 0; i < parts.length; i++) {
            if (index + i >= words.size() || !words.get(index + i).is(parts[i])) {
                return 0;
            }
        }
        return parts.length;
    }

    /** What follows the first of some phrases outside parentheses. This cursor stays. */
    public Optional<TokenCursor> after(String... phrases) {
        for (TokenCursor ahead = copy(); !ahead.atEnd(); ahead.skip()) {
            if (ahead.take(phrases)) {
                return Optional.of(ahead);
            }
        }
        return Optional.empty();
    }

    /** What remains before the first of some phrases outside parentheses, or all of it. This cursor stays. */
    public TokenCursor before(String... phrases) {
        TokenCursor ahead = copy();
        while (!ahead.atEnd() && !ahead.at(phrases)) {
            ahead.skip();
        }
        return part(index, index + ahead.index);
    }

    /** What follows the first occurrence of a phrase, in parentheses or not. This cursor stays. */
    public Optional<TokenCursor> anywhereAfter(String phrase) {
        for (TokenCursor ahead = copy(); !ahead.atEnd(); ahead.next()) {
            if (ahead.take(phrase)) {
                return Optional.of(ahead);
            }
        }
        return Optional.empty();
    }

    /** The remaining names that an opening parenthesis follows, each with the database that it was written with. */
    Set<RelationName> calls() {
        Set<RelationName> calls = new LinkedHashSet<>();
        for (int i = index; i + 1 < words.size(); i++) {
            if (words.get(i).isName() && words.get(i + 1).is("(")) {
                boolean isQualified = i >= 2 && words.get(i - 1).is(".");
                calls.add(new RelationName(
                        isQualified ? words.get(i - 2).text() : null,
                        words.get(i).text()));
            }
        }
        return calls;
    }

    public boolean has(String... phrases) {
        return after(phrases).isPresent();
    }

    /** Whether any name that remains is this one, in any case. */
    public boolean mentions(String name) {
        return words.subList(index, words.size()).stream()
                .anyMatch(word -> word.isName() && word.text().equalsIgnoreCase(name));
    }

    /** The first few words that remain, for people. It stops before any string, which may be private. */
    public String brief() {
        return words.stream()
                .skip(index)
                .limit(4)
                .takeWhile(MySqlToken::isName)
                .map(MySqlToken::text)
                .collect(joining(" "));
    }

    /** The value of a setting such as {@code ENGINE=InnoDB}, in lower case. */
    public Optional<String> option(String... names) {
        return after(names).map(value -> {
            value.take("=");
            return value.next().toLowerCase(Locale.ROOT);
        });
    }

    /** The text of the next word, whatever it is. */
    public String next() {
        if (atEnd()) {
            throw malformed("the statement ends too soon");
        }
        return words.get(index++).text();
    }

    public boolean atString() {
        return !atEnd() && words.get(index).form() == MySqlToken.Form.STRING;
    }

    public boolean atName() {
        return !atEnd() && words.get(index).isName();
    }

    public String name() {
        if (!atName()) {
            throw malformed("a name is missing" + (atEnd() ? "" : " before " + next()));
        }
        return next();
    }

    /** @param database that of a name without one */
    public RelationName relationName(@Nullable String database) {
        String first = name();
        return take(".") && atName() ? new RelationName(first, name()) : new RelationName(database, first);
    }

    /** Moves past one word, or past parentheses and all that is in them. */
    public void skip() {
        int open = 0;
        do {
            open += at("(") ? 1 : at(")") ? -1 : 0;
            next();
        } while (open > 0);
    }

    /** Moves past the parentheses that come next, and gives the items of the list in them. */
    public List<TokenCursor> group() {
        if (!at("(")) {
            throw malformed("an opening parenthesis is missing");
        }
        int start = index;
        skip();
        return part(start + 1, index - 1).items();
    }

    /** What remains, cut at the commas outside parentheses. */
    public List<TokenCursor> items() {
        List<TokenCursor> items = new ArrayList<>();
        while (!atEnd()) {
            int start = index;
            while (!atEnd() && !at(",")) {
                skip();
            }
            items.add(part(start, index));
            take(",");
        }
        return items;
    }

    static LockstepException malformed(String problem) {
        return ErrorCode.SQL_SYNTAX.error(problem);
    }
}
