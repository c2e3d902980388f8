package dev.lockstep.expressions.internal.regex;

import dev.lockstep.expressions.internal.collation.Letters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Reads the syntax that PostgreSQL calls advanced. */
final class RegexParser {
    private static final int MAX_DEPTH = 50;
    private static final int MAX_GROUPS = 200;
    private static final int MAX_BOUND = 255;
    private final Node wordStart = new Node.Anchor((before, after) -> !isWord(before) && isWord(after));
    private final Node wordEnd = new Node.Anchor((before, after) -> isWord(before) && !isWord(after));
    private final Map<String, Node> anchors = Map.of(
            "\\A",
            new Node.Anchor((before, after) -> before < 0),
            "\\Z",
            new Node.Anchor((before, after) -> after < 0),
            "\\m",
            wordStart,
            "\\M",
            wordEnd,
            "[[:<:]]",
            wordStart,
            "[[:>:]]",
            wordEnd,
            "\\y",
            new Node.Anchor((before, after) -> isWord(before) != isWord(after)),
            "\\Y",
            new Node.Anchor((before, after) -> isWord(before) == isWord(after)));

    private final PatternText text;
    private int groups;
    private int depth;
    private int looks;

    RegexParser(String pattern, String options, Letters letters) {
        text = new PatternText(pattern, options, letters);
    }

    Node pattern() {
        List<Node> characters = new ArrayList<>();
        while (text.literal && text.peek() >= 0) {
            characters.add(new Node.OneOf(text.only(text.next())));
        }
        Node pattern = text.literal ? new Node.Sequence(characters) : choice();
        if (text.peek() >= 0) {
            throw Regex.invalid("parentheses () not balanced");
        }
        return pattern;
    }

    int groups() {
        return groups;
    }

    private Node choice() {
        List<Node> branches = new ArrayList<>();
        do {
            List<Node> parts = new ArrayList<>();
            for (text.skipComments();
                    text.peek() >= 0 && text.peek() != '|' && text.peek() != ')';
                    text.skipComments()) {
                Node constraint = constraint();
                parts.add(constraint == null ? quantified(atom()) : constraint);
            }
            branches.add(new Node.Sequence(parts));
        } while (text.take("|"));
        return branches.size() == 1 ? branches.get(0) : new Node.Choice(branches);
    }

    private @Nullable Node constraint() {
        int lineBreak = text.anchorsAtNewline ? '\n' : -1;
        if (text.take("^")) {
            return new Node.Anchor((before, after) -> before < 0 || before == lineBreak);
        } else if (text.take("$")) {
            return new Node.Anchor((before, after) -> after < 0 || after == lineBreak);
        }
        for (String opening : List.of("(?=", "(?!", "(?<=", "(?<!")) {
            if (text.take(opening)) {
                looks++;
                Node body = parenthesized();
                looks--;
                // A lookahead holds where a match starts, and reading backwards finds all those places at once.
                return new Node.Look(new Automaton(body, opening.contains("<")), opening.contains("!"));
            }
        }
        return anchors.keySet().stream()
                .filter(text::take)
                .findFirst()
                .map(anchors::get)
                .orElse(null);
    }

    private Node atom() {
        if (text.atBound() || "*+?".indexOf(text.peek()) >= 0) {
            throw Regex.invalid("quantifier operand invalid");
        } else if (text.take("(?:") || (looks > 0 && text.take("("))) {
            return parenthesized();
        } else if (text.take("(")) {
            return new Node.Capture(++groups, parenthesized());
        } else if (text.take("[")) {
            return new Node.OneOf(text.brackets());
        } else if (text.take(".")) {
            return new Node.OneOf(text.stopsAtNewline ? c -> c != '\n' : c -> true);
        } else if (text.take("\\")) {
            IntPredicate set = text.escapedClass();
            return new Node.OneOf(set == null ? text.only(text.escapedCharacter()) : set);
        }
        return new Node.OneOf(text.only(text.next()));
    }

    private Node parenthesized() {
        if (++depth > MAX_DEPTH || groups > MAX_GROUPS) {
            throw Regex.invalid("it is too complex");
        }
        Node body = choice();
        depth--;
        if (!text.take(")")) {
            throw Regex.invalid("parentheses () not balanced");
        }
        return body;
    }

    private Node quantified(Node atom) {
        text.skipComments();
        if (text.take("*")) {
            return new Node.Repeat(atom, 0, Node.Repeat.UNBOUNDED, greed());
        } else if (text.take("+")) {
            return new Node.Repeat(atom, 1, Node.Repeat.UNBOUNDED, greed());
        } else if (text.take("?")) {
            return new Node.Repeat(atom, 0, 1, greed());
        }
        return text.atBound() && text.take("{") ? bounded(atom) : atom;
    }

    private Node bounded(Node atom) {
        int fewest = text.number(10, 1, MAX_BOUND);
        boolean range = text.take(",");
        int most = !range ? fewest : text.peek() == '}' ? Node.Repeat.UNBOUNDED : text.number(10, 1, MAX_BOUND);
        if (!text.take("}")
                || fewest > Math.min(most, MAX_BOUND)
                || (most > MAX_BOUND && most != Node.Repeat.UNBOUNDED)) {
            throw Regex.invalid("invalid repetition count(s)");
        }
        Node.Greed greed = greed();
        return most == 0
                ? new Node.Sequence(List.of())
                : new Node.Repeat(atom, fewest, most, range ? greed : Node.Greed.NONE);
    }

    private Node.Greed greed() {
        return text.take("?") ? Node.Greed.SHORTEST : Node.Greed.LONGEST;
    }

    private boolean isWord(int character) {
        return text.classes.isWord(character);
    }
}
