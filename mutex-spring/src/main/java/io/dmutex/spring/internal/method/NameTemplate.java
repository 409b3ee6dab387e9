package io.dmutex.spring.internal.method;

import io.dmutex.internal.text.Names;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.Expression;
import org.springframework.expression.ParserContext;
import org.springframework.expression.common.CompositeStringExpression;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ObjectUtils;

/** One name with expressions in it. It is parsed once, so no argument is ever read as code. */
final class NameTemplate {
  private final String text;
  private final List<Expression> parts;

  NameTemplate(String text, ExpressionCheck check) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("a lock name must not be empty");
    }
    this.text = text;
    Expression whole =
        new SpelExpressionParser().parseExpression(text, ParserContext.TEMPLATE_EXPRESSION);
    parts =
        whole instanceof CompositeStringExpression composite
            ? List.of(composite.getExpressions())
            : List.of(whole);
    for (Expression part : parts) {
      if (part instanceof SpelExpression expression) {
        check.run(expression.getAST());
      } else {
        checkLiteral(part.getExpressionString(), check.arguments());
      }
    }
  }

  String text() {
    return text;
  }

  /** Returns the name, or one for each element if an expression gives a collection. */
  List<String> evaluate(EvaluationContext context) {
    List<String> names = List.of("");
    boolean expanded = false;
    for (Expression part : parts) {
      String source = part.getExpressionString();
      if (part instanceof SpelExpression expression) {
        refuseEmptyOperands(expression.getAST(), context);
      }
      Object value = present(part.getValue(context), source);
      Collection<?> elements = elementsOf(value);
      if (elements == null) {
        String text = textOf(value, source);
        names = names.stream().map(start -> start + text).toList();
      } else if (expanded) {
        throw new IllegalArgumentException("only one expression in a name may give a collection");
      } else {
        expanded = true;
        String start = names.get(0);
        names = new ArrayList<>();
        for (Object element : elements) {
          String what = "an element of " + source;
          names.add(start + textOf(present(element, what), what));
        }
      }
    }
    return names;
  }

  /** In the style of {@code @Cacheable}, "order:#id" would be one lock for all orders. */
  private static void checkLiteral(String literal, Arguments arguments) {
    Names.checkName(literal);
    Matcher variable = Arguments.VARIABLE.matcher(literal);
    while (variable.find()) {
      if (arguments.has(variable.group(1))) {
        throw new IllegalArgumentException(
            "%s is plain text here; for the argument, write #{%<s}".formatted(variable.group()));
      }
    }
  }

  /** SpEL's own {@code 'order:' + #id} would make "order:null" of a null. */
  private static void refuseEmptyOperands(SpelNode node, EvaluationContext context) {
    for (int i = 0; node instanceof OpPlus && i < node.getChildCount(); i++) {
      SpelNode operand = node.getChild(i);
      if (operand instanceof VariableReference || operand instanceof CompoundExpression) {
        present(operand.getValue(new ExpressionState(context)), operand.toStringAST());
      }
      refuseEmptyOperands(operand, context);
    }
  }

  private static Object present(@Nullable Object given, String source) {
    Object value = given instanceof Optional<?> optional ? optional.orElse(null) : given;
    if (value == null || ObjectUtils.isEmpty(value)) {
      throw new IllegalArgumentException(source + (value == null ? " is null" : " is empty"));
    }
    return value;
  }

  private static @Nullable Collection<?> elementsOf(Object value) {
    if (value instanceof Collection<?> collection) {
      return collection;
    }
    boolean isList =
        value.getClass().isArray() && !(value instanceof byte[]) && !(value instanceof char[]);
    return isList ? Arrays.asList(ObjectUtils.toObjectArray(value)) : null;
  }

  private static String textOf(Object value, String source) {
    String text = value.toString();
    if (text == null || text.isEmpty()) {
      throw new IllegalArgumentException(source + " is empty");
    }
    // Object's own toString differs between equal values and between processes.
    if (text.startsWith(value.getClass().getName() + "@")) {
      throw new IllegalArgumentException(
          "%s is a %s, which has no text of its own; use one of its properties"
              .formatted(source, value.getClass().getSimpleName()));
    }
    return text;
  }
}
