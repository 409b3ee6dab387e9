package io.dmutex.comparison.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.awt.Color;
import java.awt.Dimension;
import java.awt.Font;
import java.awt.Rectangle;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Base64;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.batik.svggen.SVGGeneratorContext;
import org.apache.batik.svggen.SVGGraphics2D;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.HorizontalAlignment;
import org.jfree.chart.ui.RectangleInsets;

/**
 * A finished picture.
 *
 * @param name its file name, without the extension
 */
record Chart(String name, String title, String svg) {
  static final Font TEXT = new Font(Font.SANS_SERIF, Font.PLAIN, 12);
  static final Color INK = new Color(0x1f2933);
  private static final Color GRID = new Color(0xe4e7eb);
  private static final int WIDTH = 480;

  static Chart draw(String name, String title, XYPlot plot, boolean legend, int height) {
    plot.setBackgroundPaint(Color.WHITE);
    plot.setOutlineVisible(false);
    plot.setRangeGridlinePaint(GRID);
    plot.setDomainGridlinesVisible(false);
    Stream.of(plot.getDomainAxis(), plot.getRangeAxis())
        .forEach(
            axis -> {
              axis.setLabelFont(TEXT);
              axis.setTickLabelFont(TEXT);
            });
    JFreeChart chart = new JFreeChart(null, TEXT, plot, legend);
    TextTitle heading = new TextTitle(title, TEXT.deriveFont(Font.BOLD, 13f));
    heading.setHorizontalAlignment(HorizontalAlignment.LEFT);
    heading.setTextAlignment(HorizontalAlignment.LEFT);
    heading.setPaint(INK);
    chart.setTitle(heading);
    chart.setBackgroundPaint(Color.WHITE);
    chart.setPadding(new RectangleInsets(8, 8, 4, 12));
    return new Chart(name, title, svgOf(chart, height));
  }

  /** Returns the picture as a URI, so that the page needs no other file. */
  String uri() {
    return "data:image/svg+xml;base64," + Base64.getEncoder().encodeToString(svg.getBytes(UTF_8));
  }

  private static String svgOf(JFreeChart chart, int height) {
    try {
      SVGGeneratorContext context =
          SVGGeneratorContext.createDefault(
              DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().newDocument());
      context.setComment(null);
      context.setPrecision(2);
      SVGGraphics2D canvas = new SVGGraphics2D(context, /* textAsShapes= */ false);
      canvas.setSVGCanvasSize(new Dimension(WIDTH, height));
      chart.draw(canvas, new Rectangle(WIDTH, height));
      StringWriter svg = new StringWriter();
      canvas.stream(svg, /* useCss= */ false, /* escaped= */ true);
      return svg.toString();
    } catch (IOException | ParserConfigurationException e) {
      throw new IllegalStateException("Cannot draw a chart: " + e, e);
    }
  }
}
