document.querySelector("h1").textContent += " for today";
