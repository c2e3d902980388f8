package dev.lockstep.expressions.internal.function.string;

import static dev.lockstep.expressions.internal.Signature.define;
import static dev.lockstep.expressions.internal.ValueType.BOOLEAN;
import static dev.lockstep.expressions.internal.ValueType.INTEGER;
import static dev.lockstep.expressions.internal.ValueType.TEXT;
import static dev.lockstep.expressions.internal.ValueType.TEXT_ARRAY;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.expressions.internal.Arguments;
import dev.lockstep.expressions.internal.CallLocale;
import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.FunctionErrors;
import dev.lockstep.expressions.internal.Overload;
import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.ValueType;
import dev.lockstep.expressions.internal.regex.Match;
import dev.lockstep.expressions.internal.regex.Regex;
import dev.lockstep.expressions.internal.regex.SimilarPattern;
import dev.lockstep.expressions.internal.text.Texts;
import dev.lockstep.format.internal.type.Kind;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that search the text in their first argument for the regular expression in their second. */
public final class RegexFunctions {
    private static final Pattern REFERENCE = Pattern.compile("\\\\([1-9&\\\\])");

    private static final Pattern OF_LOCALE =
            Pattern.compile("\\\\[dDsSwWmMyY]|\\[:|\\(\\?[a-z]|^[cgimnpqstwx]*[ix][cgimnpqstwx]*$");

    private RegexFunctions() {}

    public static List<Overload> all() {
        return Stream.of(
                        searching(
                                        define("regexp_like", TEXT, TEXT, TEXT).withDefaults(""),
                                        2,
                                        BOOLEAN,
                                        (in, regex) -> regex.occursIn(in.text(0)))
                                .total(),
                        searching(
                                define("regexp_count", TEXT, TEXT, INTEGER, TEXT)
                                        .withDefaults("1", ""),
                                3,
                                INTEGER,
                                (in, regex) -> (int) matches(in, regex, 2).count()),
                        searching(
                                define("regexp_match", TEXT, TEXT, TEXT).withDefaults(""),
                                2,
                                TEXT_ARRAY.orNull(),
                                RegexFunctions::groups),
                        searching(
                                define("regexp_split_to_array", TEXT, TEXT, TEXT)
                                        .withDefaults(""),
                                2,
                                TEXT_ARRAY,
                                (in, regex) -> regex.split(in.text(0))),
                        searching(
                                define("regexp_substr", TEXT, TEXT, INTEGER, INTEGER, TEXT, INTEGER)
                                        .withDefaults("1", "1", "", "0"),
                                4,
                                TEXT.orNull(),
                                RegexFunctions::substring),
                        searching(
                                define("regexp_instr", TEXT, TEXT, INTEGER, INTEGER, INTEGER, TEXT, INTEGER)
                                        .withDefaults("1", "1", "0", "", "0"),
                                5,
                                INTEGER,
                                RegexFunctions::position),
                        define("regexp_replace", TEXT, TEXT, TEXT, TEXT)
                                .withDefaults("")
                                .returns(
                                        TEXT,
                                        in -> replace(
                                                in,
                                                replacing(in, 3).matches(in.text(0), 0),
                                                in.text(3).contains("g") ? 0 : 1))
                                .checking(in -> replacing(in, 3), 1, 3),
                        define("regexp_replace", TEXT, TEXT, TEXT, INTEGER, INTEGER, TEXT)
                                .withDefaults("1", "")
                                .returns(TEXT, in -> replace(in, matches(in, replacing(in, 5), 3), atLeast(0, in, 4)))
                                .checking(in -> replacing(in, 5), 1, 5),
                        define("substring", TEXT, TEXT)
                                .returns(
                                        TEXT.orNull(),
                                        in -> firstGroup(
                                                in.text(0),
                                                Regex.of(
                                                        in.text(1),
                                                        "",
                                                        in.locale().casing())))
                                .checking(
                                        in -> Regex.of(
                                                in.text(1), "", in.locale().casing()),
                                        1),
                        define("substring", TEXT, TEXT, TEXT)
                                .returns(TEXT.orNull(), in -> firstGroup(in.text(0), similar(in)))
                                .checking(RegexFunctions::similar, 1, 2))
                .map(search -> search.needing(CallLocale.Need.EXACTNESS)
                        .needing(CallLocale.Need.CASE, RegexFunctions::mayReadLocale))
                .toList();
    }

    /** Whether the pattern and the options, which follow the text, could name a class of characters or ignore case. */
    static boolean mayReadLocale(List<Expression> operands) {
        return operands.stream()
                .skip(1)
                .filter(operand -> operand.type().kind() == Kind.TEXT)
                .anyMatch(operand -> !(operand instanceof Expression.Literal literal)
                        || (literal.value() instanceof byte[] text
                                && OF_LOCALE.matcher(new String(text, UTF_8)).find()));
    }

    private static <T> Overload searching(
            Signature signature, int flags, ValueType<T> result, BiFunction<Arguments, Regex, T> search) {
        Function<Arguments, Regex> regex = in -> {
            if (in.text(flags).contains("g")) {
                throw FunctionErrors.invalid(signature.name() + " does not take the option g");
            }
            return Regex.of(in.text(1), in.text(flags), in.locale().casing());
        };
        return signature
                .returns(result, in -> search.apply(in, regex.apply(in)))
                .checking(regex, 1, flags);
    }

    private static Regex replacing(Arguments in, int flags) {
        return Regex.of(in.text(1), in.text(flags).replace("g", ""), in.locale().casing());
    }

    private static Regex similar(Arguments in) {
        return Regex.of(
                SimilarPattern.toRegex(in.text(1), in.text(2)), "", in.locale().casing());
    }

    private static Stream<Match> matches(Arguments in, Regex regex, int start) {
        return regex.matches(in.text(0), atLeast(1, in, start) - 1);
    }

    private static Optional<Match> chosenMatch(Arguments in, Regex regex) {
        return matches(in, regex, 2).skip(atLeast(1, in, 3) - 1L).findFirst();
    }

    /** In a pattern without parentheses, the whole match counts as the first group. */
    private static int group(Regex regex, int number) {
        return regex.groups() == 0 && number == 1 ? 0 : number;
    }

    private static Optional<String> firstGroup(String text, Regex regex) {
        return regex.matches(text, 0).findFirst().map(match -> match.group(group(regex, 1)));
    }

    private static Optional<List<@Nullable String>> groups(Arguments in, Regex regex) {
        return regex.matches(in.text(0), 0)
                .findFirst()
                .map(match -> IntStream.rangeClosed(group(regex, 1), regex.groups())
                        .mapToObj(match::group)
                        .toList());
    }

    private static Optional<String> substring(Arguments in, Regex regex) {
        int group = group(regex, atLeast(0, in, 5));
        return chosenMatch(in, regex).map(match -> match.group(group));
    }

    private static int position(Arguments in, Regex regex) {
        int group = group(regex, atLeast(0, in, 6));
        if (atLeast(0, in, 4) > 1) {
            throw FunctionErrors.invalid("argument 5 must be 0 or 1");
        }
        return chosenMatch(in, regex)
                .map(match -> match.bound(group, in.truth(4)) + 1)
                .orElse(0);
    }

    /** Replaces the match of this number, or all if it is 0. */
    private static String replace(Arguments in, Stream<Match> matches, int number) {
        int[] characters = in.text(0).codePoints().toArray();
        Matcher references = REFERENCE.matcher(in.text(2));
        StringBuilder text = new StringBuilder();
        int copied = 0;
        Iterator<Match> chosen = (number == 0 ? matches : matches.skip(number - 1L).findFirst().stream()).iterator();
        while (chosen.hasNext()) {
            Match match = chosen.next();
            text.append(new String(characters, copied, match.start() - copied));
            for (references.reset(); references.find(); Texts.checkLength(text.length())) {
                char code = references.group(1).charAt(0);
                references.appendReplacement(text, "");
                text.append(
                        code == '\\'
                                ? "\\"
                                : Objects.requireNonNullElse(match.group(code == '&' ? 0 : code - '0'), ""));
            }
            Texts.checkLength(references.appendTail(text).length());
            copied = match.end();
        }
        return text + new String(characters, copied, characters.length - copied);
    }

    private static int atLeast(int least, Arguments in, int index) {
        if (in.integer(index) < least) {
            throw FunctionErrors.invalid(
                    "argument " + (index + 1) + " must be at least " + least + ", not " + in.integer(index));
        }
        return in.integer(index);
    }
}
