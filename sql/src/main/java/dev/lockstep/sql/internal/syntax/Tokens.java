package dev.lockstep.sql.internal.syntax;

import dev.lockstep.format.internal.type.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** A cursor over one statement. A phrase is keywords, operators or punctuation with a space between each two. */
public final class Tokens {
    private static final int MAX_DEPTH = 200;

    private final List<Token> tokens;
    private final Token end;
    private final Optional<ParameterMarks> marks;
    private int index;
    private int depth;

    Tokens(List<Token> tokens, Token end) {
        this(tokens, end, Optional.empty());
    }

    /** @param marks is present where the statement may have parameters */
    Tokens(List<Token> tokens, Token end, Optional<ParameterMarks> marks) {
        this.marks = marks;
        this.tokens = tokens;
        this.end = end;
    }

    /** Another cursor over what remains, for looking ahead. */
    public Tokens copy() {
        Tokens copy = new Tokens(tokens, end);
        copy.index = index;
        return copy;
    }

    /** What remains, less a phrase if it ends with it. */
    public Tokens without(String suffix) {
        int start = Math.max(index, tokens.size() - words(suffix).length);
        boolean present = new Tokens(tokens.subList(start, tokens.size()), end).at(suffix);
        return new Tokens(tokens.subList(index, present ? start : tokens.size()), end);
    }

    public List<Token> remaining() {
        return List.copyOf(tokens.subList(index, tokens.size()));
    }

    /** The whole statement, cut from the text that it was read from. */
    public String textIn(String source) {
        return source.substring(
                tokens.get(0).start(), tokens.get(tokens.size() - 1).end());
    }

    public Token peek() {
        return peek(0);
    }

    /** The token so many places ahead, or behind if negative. Outside the statement that is its end. */
    public Token peek(int distance) {
        int at = index + distance;
        return at >= 0 && at < tokens.size() ? tokens.get(at) : end;
    }

    public Location location() {
        return peek().location();
    }

    public boolean atEnd() {
        return index == tokens.size();
    }

    public Token next() {
        if (atEnd()) {
            throw end.unexpected();
        }
        return tokens.get(index++);
    }

    public boolean at(String phrase) {
        if (!phrase.startsWith(peek().value())) {
            return false;
        }
        String[] words = words(phrase);
        for (int i = 0; i < words.length; i++) {
            if (!peek(i).is(words[i])) {
                return false;
            }
        }
        return true;
    }

    /** Moves past a phrase if it comes next. */
    public boolean take(String phrase) {
        boolean present = at(phrase);
        if (present) {
            index += words(phrase).length;
        }
        return present;
    }

    public void expect(String phrase) {
        for (String word : words(phrase)) {
            if (!take(word)) {
                throw peek().unexpected();
            }
        }
    }

    /** Moves past the keyword that names one of these constants, if one comes next. */
    public <E extends Enum<E>> Optional<E> takeOneOf(List<E> choices) {
        for (E choice : choices) {
            if (take(choice.name().toLowerCase(Locale.ROOT))) {
                return Optional.of(choice);
            }
        }
        return Optional.empty();
    }

    /** Moves past a parameter, if one comes next. Ask only where an operand is due, since {@code ?} is also an operator. */
    public Optional<Term> takeParameter() {
        Location location = location();
        return marks.filter(unused -> peek().form() == Token.Form.PARAMETER || peek().is("?"))
                .map(numbers -> new Term.Parameter(numbers.indexOf(next()), location));
    }

    /** How many parameters the statement has, once it is read. */
    public int parameterCount() {
        return marks.map(ParameterMarks::count).orElse(0);
    }

    /** Refuses by name any of these phrases, which PostgreSQL would accept here. */
    public void refuse(String... phrases) {
        for (String phrase : phrases) {
            if (at(phrase)) {
                throw location().unsupported(phrase.toUpperCase(Locale.ROOT));
            }
        }
    }

    /** One item or more, with commas between them. */
    public <T> List<T> list(Function<Tokens, T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.apply(this));
        } while (take(","));
        return items;
    }

    /** Reads something that nests without brackets, and so could otherwise exhaust the stack. */
    public <T> T nested(Supplier<T> reader) {
        location().checkLimit("levels of nested operators", ++depth, MAX_DEPTH);
        T read = reader.get();
        depth--;
        return read;
    }

    public void expectEnd() {
        if (!atEnd()) {
            throw peek().unexpected();
        }
    }

    public Name name() {
        if (!peek().isName()) {
            throw peek().unexpected();
        }
        return next().asName();
    }

    public Name label() {
        if (!peek().isLabel()) {
            throw peek().unexpected();
        }
        return next().asName();
    }

    /** Names with commas between them, in parentheses. */
    public List<Name> names() {
        expect("(");
        List<Name> names = list(Tokens::name);
        expect(")");
        return names;
    }

    public RelationName relationName() {
        String first = name().text();
        return take(".") ? new RelationName(first, label().text()) : RelationName.of(first);
    }

    /** Moves past one token, or past all that it opens: parentheses, brackets or a CASE. */
    public void skip() {
        int open = 0;
        do {
            Token token = next();
            if (token.is("(") || token.is("[") || token.is("case")) {
                open++;
            } else if (token.is(")") || token.is("]") || token.is("end")) {
                open--;
            }
        } while (open > 0);
    }

    /** Whether an item of a list ends here. */
    public boolean atItemEnd() {
        return atEnd() || at(",") || at(")");
    }

    public void skipItem() {
        while (!atItemEnd()) {
            skip();
        }
    }

    private static String[] words(String phrase) {
        return phrase.split(" ", -1);
    }
}
