<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html" indent="yes"/>
  <xsl:template match="/">
    <ul>
      <xsl:for-each-group select="//item" group-by="@kind">
        <xsl:sort select="@kind"/>
        <li><xsl:value-of select="upper-case(@kind), format-number(sum(current-group()/@count), '0.0')"/></li>
      </xsl:for-each-group>
    </ul>
  </xsl:template>
</xsl:stylesheet>
