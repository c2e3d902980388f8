package dev.lockstep.operators.internal.expression;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.util.Arrays;
import java.util.List;

/** Concatenation and LIKE. */
final class TextFunctions {
    private static final List<Kind> TWO_TEXTS = List.of(Kind.TEXT, Kind.TEXT);

    private TextFunctions() {}

    static List<Overload> all() {
        return List.of(
                Overload.total("||", TWO_TEXTS, Kind.TEXT, Loop.ofBytes(TextFunctions::concatenate)),
                Overload.total(
                        "||", List.of(Kind.BYTEA, Kind.BYTEA), Kind.BYTEA, Loop.ofBytes(TextFunctions::concatenate)),
                Signature.define("||", Form.TEXT, Form.ANYNONARRAY)
                        .returns(Form.TEXT, TextFunctions::concatenateAsText)
                        .total(),
                Signature.define("||", Form.ANYNONARRAY, Form.TEXT)
                        .returns(Form.TEXT, TextFunctions::concatenateAsText)
                        .total(),
                Overload.partial(
                                "LIKE",
                                TWO_TEXTS,
                                Kind.BOOLEAN,
                                Loop.ofBytes((text, pattern) -> LikePattern.matches(text, pattern) ? 1L : 0L))
                        .totalIf(operands -> isWellFormedPattern(operands.get(1))),
                Overload.partial("like_escape", TWO_TEXTS, Kind.TEXT, Loop.ofBytes(LikePattern::withStandardEscape)));
    }

    private static byte[] concatenate(byte[] first, byte[] second) {
        byte[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    private static boolean isWellFormedPattern(Expression pattern) {
        return pattern instanceof Expression.Literal literal
                && literal.value() instanceof byte[] text
                && (text.length == 0 || text[text.length - 1] != '\\');
    }

    private static String concatenateAsText(Arguments in) {
        return TextForm.format(in.type(0), in.value(0)) + TextForm.format(in.type(1), in.value(1));
    }
}
